package rulestore

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

func TestAPanicWhileCompilingIsTheVerdictOnOneRule(t *testing.T) {
	definition := load.Read(nil, []string{"run-as-non-root"}).Definitions[0]
	ready := readyCondition(load.Judge(definition, nil), nil, nil) // The missing catalog is the cause.
	if ready.Reason != "Invalid" || !strings.Contains(ready.Message, `"run-as-non-root" met an internal error`) {
		t.Errorf("the condition is %v", ready)
	}
}
