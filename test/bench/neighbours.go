package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// chartTimeout is the chart's timeoutSeconds.
const chartTimeout = 5 * time.Second

// slowRule takes all the CEL that it may on an object with 60 variables, and
// nothing on the samples.
const slowRule = `
---
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: slow}
spec:
  match: {kinds: [Deployment]}
  steps:
    - target: Containers
      when: >-
        self.?env.orValue([]).size() >= 60 &&
        self.env.exists(a, self.env.exists(b, self.env.exists(c, a.name + b.name == c.name)))
      set: {tty: true}
`

// nuisance troubles a server. It returns once it is at its worst, and goes on
// in the group until ctx ends.
type nuisance func(ctx context.Context, s *server, group *sync.WaitGroup) error

// neighbours measures what troublesome clients do to a cheap review, which is of
// the same kind and namespace as theirs.
func (b *bench) neighbours(ctx context.Context) error {
	const header = "POST /mutate?timeout=30s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n"
	smallBody := header + "Content-Length: 60000\r\n\r\n" + strings.Repeat(" ", 59_000)
	largeBody := header + "Content-Length: 500000\r\n\r\n" + strings.Repeat(" ", 70_000)
	huge := sample("update").with(func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].Args = []string{strings.Repeat("<", 1_000_000)}
	})
	printHeader("`small`, beside", "Answered", "After: median, last", "Shed", "Timed out", "Rule out of time", "Peak resident")
	for _, row := range []struct {
		title    string
		nuisance nuisance
	}{
		{"1,700 connections that stall in the header", stall(1700, header)},
		{"1,700 that stall in a small body", stall(1700, smallBody)},
		{"1,700 that stall in a large body", stall(1700, largeBody)},
		{"5,000 that stall in a small body", stall(5000, smallBody)},
		{"100 callers whose reviews stall a rule", repeat(100, sample("small").with(addEnv("OWN", 100)))},
		{"100 callers of 400 containers", repeat(100, crowdedReview())},
		{"16 callers of 12 MB", repeat(16, huge)},
	} {
		if err := b.printNeighbour(ctx, row.title, row.nuisance); err != nil {
			return fmt.Errorf("%s: %w", row.title, err)
		}
	}
	return nil
}

func (b *bench) printNeighbour(ctx context.Context, title string, trouble nuisance) error {
	server, err := b.startKubegraft(ctx, sampleRules+slowRule)
	if err != nil {
		return err
	}
	defer server.stop()
	var group sync.WaitGroup
	defer group.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The reviews go on while the trouble builds up, or a server that accepts nobody
	// for a while would only delay the measurement.
	var builtUp atomic.Bool
	troubleErr := make(chan error, 1)
	group.Go(func() {
		troubleErr <- trouble(ctx, server, &group)
		builtUp.Store(true)
	})

	const atLeast = 20
	cheap := sample("small")
	var got tally
	pace := time.NewTicker(chartTimeout / atLeast)
	defer pace.Stop()
	reviews := 0
	for ; reviews < atLeast || !builtUp.Load(); reviews++ {
		<-pace.C
		// Each has to get a connection too.
		utilnet.CloseIdleConnectionsFor(server.client.Transport)
		got.send(ctx, server, cheap.text, chartTimeout)
	}
	if err := errors.Join(<-troubleErr, got.check(cheap)); err != nil {
		return err
	}
	peak, err := server.peak()
	if err != nil {
		return err
	}
	printRow(title, fmt.Sprintf("%d of %d", len(got.answered), reviews), medianAndLast(got.answered),
		strconv.Itoa(len(got.shed)), strconv.Itoa(got.timedOut), strconv.Itoa(got.ruleOutOfTime), mebibytes(peak))
	return nil
}

// stall opens connections that each send text, and then nothing.
func stall(connections int, text string) nuisance {
	return func(ctx context.Context, s *server, group *sync.WaitGroup) error {
		dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}
		for range connections {
			connection, err := dialer.DialContext(ctx, "tcp", s.address)
			if err != nil {
				return err
			}
			group.Go(func() { hold(ctx, connection, text) })
		}
		return nil
	}
}

func hold(ctx context.Context, connection net.Conn, text string) {
	// The server is free to close the connection, so an error is no fault.
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	_, _ = connection.Write([]byte(text))
}

// repeat has callers send a review again and again, as controllers do that retry.
func repeat(callers int, r review) nuisance {
	return func(ctx context.Context, s *server, group *sync.WaitGroup) error {
		for range callers {
			group.Go(func() {
				wait.UntilWithContext(ctx, func(ctx context.Context) {
					// Only what becomes of the cheap review is measured.
					_, _ = s.postWithin(ctx, r.text, chartTimeout)
				}, 100*time.Millisecond)
			})
		}
		return nil
	}
}
