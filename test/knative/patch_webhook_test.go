package knative

import (
	"path/filepath"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestPatchAboveThePresetsMaximum(t *testing.T) {
	server := testenv.Serve(t, preset)
	for _, revision := range []string{"", "hello-v1"} {
		t.Run("revision name "+revision, func(t *testing.T) {
			eachWay(t, func(u user) {
				u.use(server)
				u.send(service{revision: revision})
				wantPhrases(u.t, u.patch("--min-scale=20"), "the maximum scale of 10 came from a rule, and no longer applies")
				u.wantAnnotations(bound(minScale, 20))

				u.patch("--min-scale=0")
				u.wantAnnotations(bounds(0, 10))
				u.patch("--max-scale=50")
				u.patch("--min-scale=20")
				u.wantAnnotations(bounds(20, 50))
			})
		})
	}
}

func TestPatchAboveThePresetsMaximumWithNoWebhookSaysWhatToDo(t *testing.T) {
	s := newSpace(t)
	s.use(testenv.Serve(t, preset))
	s.create(service{}.manifest())
	s.unregister()
	s.wantRefusal("--min-scale=20", "give both --min-scale and --max-scale")
}

func TestPatchOfAnOlderServiceWhileTheWebhookRuns(t *testing.T) {
	server := testenv.Serve(t, preset)
	for name, args := range waysToScale {
		for _, revision := range []string{"", "hello-v1"} {
			t.Run(name+"/revision name "+revision, func(t *testing.T) {
				t.Parallel()
				s := newSpace(t)
				s.create(service{revision: revision}.manifest())
				s.use(server)
				s.patch(args...)
				s.wantAnnotations(bounds(1, 10))
				s.wantField(revisionName, "null")
				wantPhrases(t, s.patch(args...), "unchanged")
			})
		}
	}
}

// patch writes no record, so the bounds that the user asked it for are their own.
func TestPatchAboveAMaximumThatPatchWroteSaysWhatToDo(t *testing.T) {
	s := newSpace(t)
	s.create(service{}.manifest())
	s.use(testenv.Serve(t, preset))
	s.patch(preset)
	s.wantRefusal("--min-scale=20", "give both --min-scale and --max-scale")
}

func TestPatchByAnotherRuleKeepsThePresetsBounds(t *testing.T) {
	server := testenv.Serve(t, preset)
	rule := ruleFile(t, "team", "{target: Pod, set: {metadata: {annotations: {team: shop}}}}")
	for _, revision := range []string{"", "hello-v1"} {
		t.Run("revision name "+revision, func(t *testing.T) {
			s := newSpace(t)
			s.use(server)
			s.create(service{revision: revision}.manifest())
			s.patch("--rules", rule)
			s.wantAnnotations(bounds(1, 10) + ", team: shop")
		})
	}
}

func ruleFile(t *testing.T, name, steps string) string {
	return testenv.WriteFile(t, filepath.Join(t.TempDir(), "rule.yaml"), `{apiVersion: kubegraft.io/v1alpha1, kind: Mutation,
  metadata: {name: `+name+`}, spec: {match: {kinds: [serving.knative.dev/Service]}, steps: [`+steps+`]}}`)
}
