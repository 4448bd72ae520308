package rulestore

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// test/server has the rest, against an API server.

func TestAPanicWhileCompilingIsTheVerdictOnOneRule(t *testing.T) {
	definitions, err := load.Gather(nil, []string{"run-as-non-root"})
	testenv.Must(t, err)
	ready := compile(definitions[0], nil).condition(nil) // The missing catalog is the cause.
	if ready.Reason != "Invalid" || !strings.Contains(ready.Message, `"run-as-non-root" met an internal error`) {
		t.Errorf("the condition is %v", ready)
	}
}
