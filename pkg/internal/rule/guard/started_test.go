package guard_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

func TestStarted(t *testing.T) {
	const (
		started   = "status: {startTime: '2026-01-01T00:00:00Z'}\n"
		completed = "status: {startTime: '2026-01-01T00:00:00Z', completionTime: '2026-01-02T00:00:00Z'}\n"
	)
	runCases(t, guard.Write.Started, []guardCase{{
		name:      "a Pod that has started gets no deadline",
		kind:      "Pod",
		oldObject: started + spec(``),
		object:    spec(``),
		mutated:   spec(`activeDeadlineSeconds: 60`),
		kept:      spec(``),
	}, {
		name:      "a Job that has started gets no tighter limit, and its other fields change",
		kind:      "Job",
		oldObject: started + spec(`activeDeadlineSeconds: 60, parallelism: 4, backoffLimit: 4, maxFailedIndexes: 4, suspend: false`),
		object:    spec(`activeDeadlineSeconds: 60, parallelism: 4, backoffLimit: 4, maxFailedIndexes: 4, suspend: false`),
		mutated:   spec(`activeDeadlineSeconds: 59, parallelism: 3, backoffLimit: 3, maxFailedIndexes: 3, suspend: true, ttlSecondsAfterFinished: 5`),
		kept:      spec(`activeDeadlineSeconds: 60, parallelism: 4, backoffLimit: 4, maxFailedIndexes: 4, suspend: false, ttlSecondsAfterFinished: 5`),
	}, {
		name:      "its limits can be loosened or lifted",
		kind:      "Job",
		oldObject: started + spec(`activeDeadlineSeconds: 60, parallelism: 4, suspend: true`),
		object:    spec(`activeDeadlineSeconds: 60, parallelism: 4, suspend: true`),
		mutated:   spec(`parallelism: 5, suspend: false`),
		kept:      spec(`parallelism: 5, suspend: false`),
	}, {
		name:      "a removal is held if the default is tighter: 1 for parallelism, and 6 for backoffLimit",
		kind:      "Job",
		oldObject: started + spec(`parallelism: 4, backoffLimit: 4`),
		object:    spec(`parallelism: 4, backoffLimit: 4`),
		mutated:   spec(``),
		kept:      spec(`parallelism: 4`),
	}, {
		name:      "a rule can limit how far the request loosens a limit",
		kind:      "Job",
		oldObject: started + spec(`parallelism: 4`),
		object:    spec(`parallelism: 100`),
		mutated:   spec(`parallelism: 10`),
		kept:      spec(`parallelism: 10`),
	}, {
		name:      "a rule that goes further stops at the stored limit",
		kind:      "Job",
		oldObject: started + spec(`parallelism: 4`),
		object:    spec(`parallelism: 100`),
		mutated:   spec(`parallelism: 2`),
		kept:      spec(`parallelism: 4`),
	}, {
		name:      "the request can tighten a limit, and a rule goes no further",
		kind:      "Job",
		oldObject: started + spec(`parallelism: 4`),
		object:    spec(`parallelism: 2`),
		mutated:   spec(`parallelism: 1`),
		kept:      spec(`parallelism: 2`),
	}, {
		name:    "a new Job gets any limit",
		kind:    "Job",
		object:  spec(``),
		mutated: spec(`activeDeadlineSeconds: 60`),
		kept:    spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "so does a Job that has not started",
		kind:      "Job",
		oldObject: spec(``),
		object:    spec(``),
		mutated:   spec(`activeDeadlineSeconds: 60`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "so does a Job that has completed",
		kind:      "Job",
		oldObject: completed + spec(``),
		object:    spec(``),
		mutated:   spec(`activeDeadlineSeconds: 60`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "so does another kind with the same fields",
		kind:      "example.com/Task",
		oldObject: started + spec(``),
		object:    spec(``),
		mutated:   spec(`activeDeadlineSeconds: 60`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}})
}
