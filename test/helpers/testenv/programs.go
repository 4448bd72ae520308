//go:build !unit

package testenv

import (
	"context"
	"sync"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

// Tool returns the path of helm, helm3, kustomize, kubectl, kyverno or kind.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := tools.Path(tb.Context(), name)
	Must(tb, err)
	return path
}

var build = sync.OnceValues(func() (string, error) { return tools.Build(context.Background(), root) })

// Binary returns the path of kubegraft, built from the checkout.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	Must(tb, err)
	return path
}
