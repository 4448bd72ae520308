package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// bind returns the answer to a Binding, from a rule that annotates the Pods of one app.
func bind(t *testing.T, pods Objects) Result {
	t.Helper()
	const spec = `{"match": {"kinds": ["Pod"], "subresources": ["binding"], "objectSelector": {"matchLabels": {"app": "web"}}},
		"steps": [{"set": {"metadata": {"annotations": {"zone": "a"}}}}]}`
	request := newRequest(t, []byte(`{"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "web"}, "target": {"name": "one"}}`), nil)
	request.SubResource = "binding"
	return mutate(t, withRules(t, Options{BoundPods: pods}, spec), request)
}

func TestABindingsRuleFailsIfItsPodCannotBeRead(t *testing.T) {
	forbidden := objectsFunc(func(context.Context, ObjectKey) ([]byte, error) { return nil, errors.New("forbidden") })
	result := bind(t, forbidden)
	if said := strings.Join(result.Warnings, " "); result.Patch != nil || !strings.Contains(said, "Pod cannot be read: forbidden") {
		t.Errorf("got the patch %s and the warnings %q", result.Patch, said)
	}
}

// The API server does not check this when it binds, and would refuse every later write of the Pod.
func TestABindingLeavesRoomInItsPodsAnnotations(t *testing.T) {
	full := objectsFunc(func(context.Context, ObjectKey) ([]byte, error) {
		return fmt.Appendf(nil, `{"metadata": {"labels": {"app": "web"}, "annotations": {"a": %q}}}`, strings.Repeat("x", 256<<10-1)), nil
	})
	result := bind(t, full)
	if said := strings.Join(result.Warnings, " "); result.Patch != nil || !strings.Contains(said, "metadata.annotations") {
		t.Errorf("got the patch %s and the warnings %q", result.Patch, said)
	}
}
