package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"
)

// outside is as much of a test as package testenv asks for.
type outside struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
	failed   bool
}

// outsideTest calls run, and then its clean-ups, as package testing would.
func outsideTest(ctx context.Context, run func(testing.TB)) (failed bool) {
	o, done := &outside{ctx: ctx}, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range o.cleanups {
				defer cleanup() // Last first, and even after one that fails.
			}
		}()
		run(o)
	}()
	<-done
	return o.failed
}

func (*outside) Helper()                    {}
func (o *outside) Context() context.Context { return o.ctx }
func (o *outside) Cleanup(cleanup func())   { o.cleanups = append(o.cleanups, cleanup) }
func (o *outside) Failed() bool             { return o.failed }
func (o *outside) Fatal(args ...any)        { o.Fatalf("%s", fmt.Sprint(args...)) }

func (*outside) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (o *outside) Fatalf(format string, args ...any) {
	o.Logf(format, args...)
	o.failed = true
	runtime.Goexit()
}

func (o *outside) TempDir() string {
	dir, err := os.MkdirTemp("", "kubegraft-bench-")
	if err != nil {
		o.Fatal(err)
	}
	o.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
