package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// trial is one review sent to one server, and the sum of its rounds.
type trial struct {
	server *server
	review review

	cpu, elapsed time.Duration
	latencies    []time.Duration
}

func (t *trial) cpuPerRequest() time.Duration { return t.cpu / time.Duration(len(t.latencies)) }

func (t *trial) perSecond() float64 { return float64(len(t.latencies)) / t.elapsed.Seconds() }

func (t *trial) percentile(p int) time.Duration {
	slices.Sort(t.latencies)
	return t.latencies[(len(t.latencies)-1)*p/100]
}

// alternate warms the trials up and then runs them in turn, so that a change in
// the machine's speed falls on all alike.
func (b *bench) alternate(ctx context.Context, trials ...*trial) error {
	for _, t := range trials {
		warmUp := trial{server: t.server, review: t.review}
		if err := warmUp.run(ctx, b.clients, 2*b.round); err != nil {
			return err
		}
	}
	for range b.rounds {
		for _, t := range trials {
			if err := t.run(ctx, b.clients, b.round); err != nil {
				return err
			}
		}
	}
	return nil
}

// run adds a round, in which each client sends at least once. Every reply is
// checked, once the clock has stopped.
func (t *trial) run(ctx context.Context, clients int, length time.Duration) error {
	before, err := t.server.cpu()
	if err != nil {
		return err
	}
	var mu sync.Mutex
	replies := map[string]bool{}
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for range clients {
		group.Go(func() error {
			for more := true; more; more = time.Since(start) < length {
				sent := time.Now()
				reply, err := t.server.post(ctx, t.review.text)
				if err != nil {
					return err
				}
				took := time.Since(sent)
				mu.Lock()
				t.latencies, replies[string(reply)] = append(t.latencies, took), true
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	t.elapsed += time.Since(start)
	after, err := t.server.cpu()
	if err != nil {
		return err
	}
	t.cpu += after - before
	return t.review.check(replies)
}

// errShed is the server's 503.
var errShed = errors.New("the review was shed")

// post sends a review with the longest timeout that there is.
func (s *server) post(ctx context.Context, review []byte) ([]byte, error) {
	return s.postWithin(ctx, review, 30*time.Second)
}

// postWithin gives up after the timeout, as the API server does.
func (s *server) postWithin(ctx context.Context, review []byte, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	url := "https://" + s.address + "/mutate?timeout=" + timeout.String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(review))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusServiceUnavailable:
		return nil, errShed
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s: %s", response.Status, reply)
	default:
		return reply, nil
	}
}
