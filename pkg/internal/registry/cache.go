package registry

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"
)

const (
	maxEntries = 4096
	// entryOverhead is about what an entry takes besides its key and its value.
	entryOverhead = 256
)

// timing is what a test changes so as not to wait.
type timing struct {
	now           func() time.Time
	flightTimeout time.Duration
}

// cache keeps results, failures too, and fetches each at most once at a time.
type cache[T any] struct {
	timing   *timing
	maxBytes int
	flights  singleflight.Group

	mutex   sync.Mutex
	entries *lru.Cache
	bytes   int
}

// fetched is a value, with what the cache must know to keep it.
type fetched[T any] struct {
	value    T
	bytes    int
	lifetime time.Duration
}

type entry[T any] struct {
	value   T
	err     error
	bytes   int
	expires time.Time
}

func newCache[T any](timing *timing, maxBytes int) *cache[T] {
	c := &cache[T]{timing: timing, maxBytes: maxBytes}
	c.entries = lru.NewWithEvictionFunc(maxEntries, func(_ lru.Key, evicted any) {
		c.bytes -= evicted.(*entry[T]).bytes
	})
	return c
}

// get returns by the time that ctx ends. The fetch has a context of its own, since others may be waiting for it too.
func (c *cache[T]) get(ctx context.Context, from *host, key string, fetch func(context.Context) (fetched[T], error)) (T, error) {
	if kept := c.fresh(key); kept != nil {
		return kept.value, kept.err
	}
	landed := c.flights.DoChan(key, func() (any, error) { return c.fly(from, key, fetch), nil })
	select {
	case flight := <-landed:
		result := flight.Val.(*entry[T])
		return result.value, result.err
	case <-ctx.Done():
		var none T
		return none, errSlow
	}
}

func (c *cache[T]) fly(from *host, key string, fetch func(context.Context) (fetched[T], error)) (result *entry[T]) {
	// Another flight may have landed since the caller looked.
	if kept := c.fresh(key); kept != nil {
		return kept
	}
	if !from.flights.TryAcquire(1) {
		return &entry[T]{err: errBusy}
	}
	defer from.flights.Release(1)
	// No request's handler is above this goroutine, so a panic here would end the server.
	defer func() {
		if recover() != nil {
			result = &entry[T]{err: errInternal}
		}
	}()

	ctx, cancel := context.WithTimeout(context.Background(), c.timing.flightTimeout)
	defer cancel()
	got, err := fetch(ctx)
	if err != nil {
		got = fetched[T]{lifetime: failureLifetime}
		err = explain(err)
	}
	result = &entry[T]{
		value:   got.value,
		err:     err,
		bytes:   len(key) + got.bytes + entryOverhead,
		expires: c.timing.now().Add(got.lifetime),
	}
	c.keep(key, result)
	return result
}

// fresh returns nil if there is no entry, or if it has expired.
func (c *cache[T]) fresh(key string) *entry[T] {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found, _ := c.entries.Get(key)
	kept, ok := found.(*entry[T])
	if !ok || !c.timing.now().Before(kept.expires) {
		return nil
	}
	return kept
}

func (c *cache[T]) keep(key string, result *entry[T]) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Adding over an old entry would not take its bytes off the count.
	c.entries.Remove(key)
	c.entries.Add(key, result)
	c.bytes += result.bytes
	for c.bytes > c.maxBytes {
		c.entries.RemoveOldest()
	}
}

func (c *cache[T]) forget(key string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries.Remove(key)
}

// bytesOf returns about what a map takes in memory.
func bytesOf(values map[string]string) int {
	const pairOverhead = 64
	total := 0
	for key, value := range values {
		total += len(key) + len(value) + pairOverhead
	}
	return total
}
