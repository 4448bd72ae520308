package lint

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestAWildcardConflictsWithTheKindsThatItStandsFor(t *testing.T) {
	labels := func(match, value string) string {
		return "match: {kinds: " + match + "}, steps: [{set: {metadata: {labels: {team: " + value + "}}}}]"
	}
	const conflict = "where both match"
	for _, test := range []struct{ first, second, want string }{
		{`["*"]`, "[Deployment]", conflict},
		{"[Deployment]", "[apps/*]", conflict},
		{`["*"]`, "[apps/*]", conflict},
		{"[batch/*]", "[apps/*]", ""},
		{`["*"]`, "[Lease]", ""},
		{`["*"], excludeKinds: [Workloads]`, "[Deployment]", ""},
		{`["*"], excludeKinds: [apps/*]`, "[apps/*]", ""},
	} {
		expect(t, Check(ruletest.Compile(t, labels(test.first, "shop"), labels(test.second, "bank"))), test.want)
	}
}
