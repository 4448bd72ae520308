package rulestore

import (
	"github.com/go-logr/logr"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

func logVerdict(log logr.Logger, verdict load.Verdict) {
	switch {
	case !verdict.Runs():
		log.Error(verdict.Err, "A rule does not run")
	case verdict.Err != nil:
		log.Error(verdict.Err, "A rule does not run on all its kinds")
	}
}

func countErrors(verdicts []load.Verdict) int64 {
	var count int64
	for _, verdict := range verdicts {
		if verdict.Err != nil {
			count++
		}
	}
	return count
}
