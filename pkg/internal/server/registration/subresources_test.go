package registration

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestALongConditionStillSparesTheOtherSubresources(t *testing.T) {
	match := "match: {kinds: [Pod], subresources: [status], namespaces: " + numbered("namespace-", 1000) + "}"
	limits := subresourceLimits(ruletest.Compile(t, match+", steps: [{set: {status: {message: a}}}]"))
	if len(limits) != 1 || !strings.Contains(limits[0].Expression, `"/Pod"`) || strings.Contains(limits[0].Expression, "namespace-") {
		t.Errorf("got the conditions %v, want one by kind alone", limits)
	}
}
