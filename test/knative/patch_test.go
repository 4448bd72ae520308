package knative

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// patch runs kubegraft patch on the Service, and requires that it succeeds.
func (s *space) patch(args ...string) (output string) {
	s.t.Helper()
	output, err := s.tryPatch(args...)
	testenv.Must(s.t, err)
	return output
}

func (s *space) tryPatch(args ...string) (output string, err error) {
	return s.run(testenv.Binary(s.t), append([]string{"patch", "ksvc/hello"}, args...)...)
}

// wantRefusal requires that kubegraft patch fails with the flag, and says each of the phrases.
func (s *space) wantRefusal(flag string, phrases ...string) {
	s.t.Helper()
	output, err := s.tryPatch(flag)
	if err == nil {
		s.t.Error("the patch was accepted")
	}
	wantPhrases(s.t, output, phrases...)
}

func wantPhrases(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("the output lacks %q:\n%s", phrase, output)
		}
	}
}

func wantNoPhrase(t *testing.T, output, phrase string) {
	t.Helper()
	if strings.Contains(output, phrase) {
		t.Errorf("the output has %q:\n%s", phrase, output)
	}
}

const (
	revisionName = "spec.template.metadata.name"
	nameRemoved  = "revision hello-v1 cannot change, so spec.template.metadata.name is removed"
)

// waysToScale all give a Service that has no bounds a scale from 1 to 10.
var waysToScale = map[string][]string{
	"flags": {"--min-scale=1", "--max-scale=10"},
	"set": {
		"--set", `spec.template.metadata.annotations["` + minScale + `"]=1`,
		"--set", `spec.template.metadata.annotations["` + maxScale + `"]=10`,
	},
	"patch": {"--patch", `[
		{"op": "add", "path": "/spec/template/metadata/annotations/` + minScale + `", "value": 1},
		{"op": "add", "path": "/spec/template/metadata/annotations/` + maxScale + `", "value": 10}]`},
	"rules": {preset},
}

func TestKnativeRefusesAChangeToANamedRevision(t *testing.T) {
	s := newSpace(t)
	s.create(service{revision: "hello-v1"}.manifest())
	output, _ := s.run(testenv.Tool(t, "kubectl"), "patch", "ksvc/hello", "--type=merge", "-p", `{"spec": {"template": {"spec": {"timeoutSeconds": 5}}}}`)
	wantPhrases(t, output, "without a name change")
}

func TestPatchOfANamedRevision(t *testing.T) {
	const traffic = `{revisionName: hello-v1, latestRevision: false, percent: 80},
		{revisionName: hello-v0, latestRevision: false, percent: 0, tag: old}, {latestRevision: true, percent: 20}`
	for name, args := range waysToScale {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			s.create(service{revision: "hello-v1", traffic: traffic}.manifest())

			s.wantNoRevision(func() {
				for _, dryRun := range []string{"--dry-run=client", "--dry-run=server"} {
					wantPhrases(t, s.patch(append([]string{dryRun, "-o=diff"}, args...)...), nameRemoved, "-      name: hello-v1")
				}
			})

			output := s.patch(args...)
			wantPhrases(t, output, nameRemoved, "keeps 80% of requests on revision hello-v1", `{"op":"remove","path":"/spec/template/metadata/name"}`)
			wantNoPhrase(t, output, "hello-v0")
			s.wantAnnotations(bounds(1, 10))
			s.wantField(revisionName, "null")
			s.wantField("spec.traffic", "["+traffic+"]")

			wantPhrases(t, s.patch(args...), "unchanged")
		})
	}
}

func TestPatchTakesTheUsersNewRevisionName(t *testing.T) {
	s := newSpace(t)
	s.create(service{revision: "hello-v1", traffic: "{revisionName: hello-v1, percent: 100}"}.manifest())
	output := s.patch("--min-scale=2", "--set", revisionName+"=hello-v2", "--set", "spec.traffic[revisionName=hello-v1].revisionName=hello-v2")
	wantNoPhrase(t, output, "is removed")
	wantNoPhrase(t, output, "spec.traffic keeps")
	s.wantField(revisionName, "hello-v2")
	s.wantAnnotations(bound(minScale, 2))
}

func TestPatchOutsideTheTemplateKeepsTheRevisionName(t *testing.T) {
	s := newSpace(t)
	s.create(service{revision: "hello-v1", annotations: bound(minScale, 2)}.manifest())
	s.wantNoRevision(func() {
		wantNoPhrase(t, s.patch("--set", "metadata.labels.team=shop", "--set", "spec.traffic[*].tag=current", "--min-scale=2"), "note:")
	})
	s.wantField("spec.traffic.tag", "current")
}

func TestPatchOfANamedRevisionInAConfiguration(t *testing.T) {
	s := newSpace(t)
	s.create(strings.Replace(service{revision: "hello-v1"}.manifest(), "kind: Service", "kind: Configuration", 1))
	output, err := s.run(testenv.Binary(t), "patch", "configuration/hello", "--min-scale=2", "-o=yaml")
	testenv.Must(t, err)
	wantPhrases(t, output, nameRemoved, bound(minScale, 2))
}

func TestPatchKeepsTheSpellingInUse(t *testing.T) {
	for name, test := range map[string]struct{ before, after string }{
		"older": {
			before: bound(olderMinScale, 2) + ", " + bound(olderMaxScale, 5),
			after:  bound(olderMinScale, 20) + ", " + bound(olderMaxScale, 30),
		},
		"mixed": {
			before: bound(olderMaxScale, 5),
			after:  bound(minScale, 20) + ", " + bound(olderMaxScale, 30),
		},
		"both": {
			before: bounds(1, 10) + ", " + bound(olderMaxScale, 50),
			after:  bounds(20, 30) + ", " + bound(olderMaxScale, 30),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.create(service{annotations: test.before}.manifest())
			s.patch("--min-scale=20", "--max-scale=30")
			s.wantAnnotations(test.after)
		})
	}
}

func TestPatchAcrossTheUsersOwnBoundSaysWhatToDo(t *testing.T) {
	server := testenv.Serve(t, preset)
	for name, test := range map[string]struct{ annotations, flag string }{
		"max-scale": {bound(maxScale, 10), "--min-scale=20"},
		"maxScale":  {bound(olderMaxScale, 10), "--min-scale=20"},
		"min-scale": {bound(minScale, 20), "--max-scale=10"},
		"minScale":  {bound(olderMinScale, 20), "--max-scale=10"},
	} {
		t.Run(name, func(t *testing.T) {
			const advice = "the minimum scale of 20 is above the maximum of 10; give both --min-scale and --max-scale"
			s := newSpace(t)
			s.use(server)
			s.create(service{annotations: test.annotations}.manifest())
			s.wantNoRevision(func() {
				wantPhrases(t, s.patch(test.flag, "--dry-run=client"), advice)
				s.wantRefusal(test.flag, "max-scale=10 is less than min-scale=20", advice)
			})
			s.patch("--min-scale=20", "--max-scale=0")
		})
	}
}
