// Command kubegraft changes Kubernetes objects by rule, as a webhook or from the command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/kubegraft/kubegraft/cmd/kubegraft/startup" // Tunes the runtime before the libraries start.
	"github.com/kubegraft/kubegraft/pkg/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. A second one ends the process.
	context.AfterFunc(ctx, stop)
	err := cli.RunAs(ctx, os.Args[0], os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	os.Exit(cli.ExitCode(err))
}
