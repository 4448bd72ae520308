//go:build !unit

// Package oracle_test holds the engine to a real API server's judgement, on random
// rules and random valid objects. A write that the API server accepts without
// kubegraft must be accepted with it, and an edit that kubegraft leaves out must
// be one that the API server refuses or that does harm.
//
// To search further than CI does, or to repeat one case:
//
//	go test ./pkg/internal/rule/validity/oracle -v -timeout=0 -first-seed=100000 -seeds=50000
//	go test ./pkg/internal/rule/validity/oracle -v -first-seed=1234 -seeds=1
package oracle_test

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of the first case")
	seeds     = flag.Int("seeds", 2000, "how many cases to try")
)

const (
	workers = 4
	// Finding a valid object takes several requests, so neighbouring seeds share one.
	casesPerObject = 10
)

// Objects and rules are drawn from separate streams, or equal seeds would make them alike.
const (
	objectStream = iota
	ruleStream
)

func TestOracle(t *testing.T) {
	server := startServer(t)
	pools := readPools(t, server.catalog)
	results := newReport()

	objectSeeds := make(chan int)
	var group sync.WaitGroup
	for _, client := range server.clients {
		group.Go(func() {
			for objectSeed := range objectSeeds {
				if err := tryObject(client, pools, objectSeed, results); err != nil {
					t.Errorf("the object of seed %d: %v", objectSeed*casesPerObject, err)
				}
			}
		})
	}
	lastSeed := *firstSeed + *seeds - 1
	for objectSeed := *firstSeed / casesPerObject; objectSeed <= lastSeed/casesPerObject; objectSeed++ {
		objectSeeds <- objectSeed
	}
	close(objectSeeds)
	group.Wait()
	results.check(t)
}

// tryObject runs the cases that share one object. Its error means that the test itself went wrong.
func tryObject(client *client, pools *pools, objectSeed int, results *report) error {
	objects := newGenerator(pools, client.values, rand.NewPCG(uint64(objectSeed), objectStream))
	write := objects.drawWrite(client)
	first := max(objectSeed*casesPerObject, *firstSeed)
	end := min((objectSeed+1)*casesPerObject, *firstSeed+*seeds)
	for seed := first; seed < end && client.err == nil; seed++ {
		rules := objects.withSource(rand.NewPCG(uint64(seed), ruleStream)).drawRules(write)
		trial := &trial{client: client, catalog: pools.catalog, write: write, seed: seed, rules: rules}
		trial.run()
		results.add(trial)
	}
	return client.finish(write)
}
