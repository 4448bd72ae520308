package testenv

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Get returns the body at a URL, or an error unless the status is 200.
func Get(url string) (string, error) {
	response, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

// Metric returns the sum of the series at a HOST:PORT that begin with prefix.
func Metric(tb testing.TB, address, prefix string) float64 {
	tb.Helper()
	sum, err := sumSeries(tb, address, prefix)
	Must(tb, err)
	return sum
}

// AwaitMetric waits until there are such series, and Metric returns want.
func AwaitMetric(tb testing.TB, address, prefix string, want float64) {
	tb.Helper()
	Eventually(tb, func() error {
		got, err := sumSeries(tb, address, prefix)
		if err == nil && got != want {
			return fmt.Errorf("%s is %v, want %v", prefix, got, want)
		}
		return err
	})
}

// sumSeries returns an error if there are none.
func sumSeries(tb testing.TB, address, prefix string) (sum float64, err error) {
	tb.Helper()
	text, err := Get("http://" + address + "/metrics")
	Must(tb, err)
	if !strings.Contains(text, "\n"+prefix) {
		return 0, fmt.Errorf("no series begins with %s", prefix)
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			Must(tb, err)
			sum += value
		}
	}
	return sum, nil
}

// Throughout has several writers call write again and again, from before action
// begins until after it ends, and fails the test if any call fails.
func Throughout(tb testing.TB, write func() error, action func()) {
	tb.Helper()
	const writers, pause, margin = 4, 40 * time.Millisecond, 20
	var writes atomic.Int64
	var group sync.WaitGroup
	ctx, stop := context.WithCancel(tb.Context())
	defer group.Wait()
	defer stop()
	for range writers {
		group.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				if err := write(); err != nil {
					tb.Errorf("write at %s: %v", time.Now().Format(time.StampMilli), err)
				}
				writes.Add(1)
			}
		})
	}
	awaitMoreWrites := func() {
		enough := writes.Load() + margin
		Eventually(tb, func() error {
			if writes.Load() < enough {
				return fmt.Errorf("writes have stalled at %d", writes.Load())
			}
			return nil
		})
	}
	awaitMoreWrites()
	action()
	awaitMoreWrites()
	tb.Logf("%d writes", writes.Load())
}
