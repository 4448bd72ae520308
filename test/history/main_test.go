// Package history_test tests what becomes of stored objects while rules are added,
// changed and deleted. Its tests share one API server. Each has a namespace and a
// webhook of its own, so they run in parallel.
package history_test

import (
	"context"
	"log"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	var err error
	cluster, err = testenv.NewCluster(context.Background(), testenv.Options{})
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := cluster.Stop(); err != nil {
		log.Fatal(err)
	}
}
