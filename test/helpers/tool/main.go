// Tool prints the path of each program that it is given, and installs any that
// is missing. The Makefile uses it, so that it runs the versions the tests do.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

func main() {
	for _, name := range os.Args[1:] {
		path, err := tools.Path(context.Background(), name)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
