// Command apply times kubegraft apply beside kustomize build, each making the
// same change to the same Deployments, and prints a table. A second table has
// one long List beside the same objects as separate documents. It needs Linux.
//
//	go run ./test/bench/apply
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

// size is one row of the table. kustomize would take many minutes on the largest.
type size struct {
	manifests, rounds int
	withKustomize     bool
}

var sizes = []size{{1, 21, true}, {100, 5, true}, {1000, 3, true}, {3000, 3, false}, {10000, 3, false}}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	kubegraft, buildErr := tools.Build(ctx, testenv.Path("."))
	kustomize, findErr := tools.Path(ctx, "kustomize")
	if err := errors.Join(buildErr, findErr); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kubegraft-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := compareWithKustomize(ctx, kubegraft, kustomize, dir); err != nil {
		return err
	}
	fmt.Println()
	return compareLists(ctx, kubegraft, dir)
}

func compareWithKustomize(ctx context.Context, kubegraft, kustomize, dir string) error {
	fmt.Println("| Deployments | `apply` | Peak resident | `kustomize build` | Peak resident |")
	fmt.Println("| ---: | ---: | ---: | ---: | ---: |")
	for _, s := range sizes {
		if err := writeInputs(dir, s.manifests); err != nil {
			return err
		}
		check := func(output []byte) error { return checkOutput(output, s.manifests) }
		ours := &contender{args: []string{kubegraft, "apply", "--rules", "rule.yaml", "-f", "deployments.yaml"}, check: check}
		theirs := &contender{args: []string{kustomize, "build", "."}, check: check}
		contenders := []*contender{ours}
		if s.withKustomize {
			contenders = append(contenders, theirs)
		}
		if err := race(ctx, dir, s.rounds, contenders...); err != nil {
			return fmt.Errorf("on %d manifests: %w", s.manifests, err)
		}
		fmt.Printf("| %d | %s | %s |\n", s.manifests, ours, theirs)
	}
	return nil
}

// race runs the contenders in alternating rounds, and checks what they print.
func race(ctx context.Context, dir string, rounds int, contenders ...*contender) error {
	for round := range rounds {
		for _, c := range contenders {
			output, err := c.run(ctx, dir)
			if err == nil && round == 0 {
				err = c.check(output)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", strings.Join(c.args, " "), err)
			}
		}
	}
	return nil
}

type contender struct {
	args    []string
	check   func(output []byte) error
	times   []time.Duration
	peakKiB int64
}

func (c *contender) run(ctx context.Context, dir string) ([]byte, error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, os.Stderr
	// A child starts with its parent's peak, so that is set back to the present first.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return nil, err
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	c.times = append(c.times, time.Since(start))
	c.peakKiB = max(c.peakKiB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	return output.Bytes(), nil
}

// String gives the median time and the highest peak, as two cells of the table.
func (c *contender) String() string {
	if len(c.times) == 0 {
		return "not run | not run"
	}
	slices.Sort(c.times)
	return fmt.Sprintf("%d ms | %d MiB", c.times[len(c.times)/2].Milliseconds(), c.peakKiB>>10)
}
