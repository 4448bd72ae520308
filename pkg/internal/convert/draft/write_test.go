package draft

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

func kinds(names ...string) []kubeschema.GroupKind {
	var all []kubeschema.GroupKind
	for _, name := range names {
		named, _ := kubeschema.ParseKinds(name)
		all = append(all, named...)
	}
	return all
}

func tests(texts ...string) []celsyntax.Expr {
	var all []celsyntax.Expr
	for _, text := range texts {
		all = append(all, celsyntax.Fill(text))
	}
	return all
}

func edit(action rule.Action, each, value string, when ...string) Step {
	s := Step{Action: action, Value: celsyntax.Fill(value), When: tests(when...)}
	if each != "" {
		s.Each, _ = fieldpath.Parse(each)
	}
	return s
}

func set(each, value string, when ...string) Step { return edit(rule.ActionSet, each, value, when...) }

func TestWrite(t *testing.T) {
	const inTemplate = `{'spec': {'template': {'spec': {'schedulerName': 'x'}}}}`
	cases := []struct {
		name      string
		rules     []Rule
		templates bool
		// want is the text from the spec on, or a part of the refusal.
		want string
	}{{
		name: "loops over containers become one step",
		rules: []Rule{{Kinds: kinds("Pod"), Steps: []Step{
			set("spec.initContainers[*]", `{'imagePullPolicy': 'Always'}`, "self.image.startsWith('corp/')"),
			set("spec.containers[*]", `{'imagePullPolicy': 'Always'}`, "self.image.startsWith('corp/')"),
		}}},
		want: `
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        images: [corp/*]
        types: [App, Init, Sidecar]
      set:
        imagePullPolicy: Always
`,
	}, {
		name: "a set of what is absent is a default, and the operation goes to the match",
		rules: []Rule{{
			Kinds: kinds("Namespace"),
			When:  tests("request.operation != 'UPDATE'", "!has(object.metadata.labels) || !('a/b' in object.metadata.labels)"),
			Steps: []Step{set("", `{'metadata': {'labels': {'a/b': 'yes'}}}`)},
		}},
		want: `
  match:
    kinds: [Namespace]
    operations: [CREATE]
  steps:
    - default:
        metadata:
          labels:
            a/b: "yes"
`,
	}, {
		name: "kinds that keep their pod in different places share a rule",
		rules: []Rule{
			{Kinds: kinds("Job"), Steps: []Step{set("", `{'spec': {'template': {'metadata': {'labels': {'a': object.spec.template.spec.restartPolicy}}}}}`)}},
			{Kinds: kinds("CronJob"), Steps: []Step{set("",
				`{'spec': {'jobTemplate': {'spec': {'template': {'metadata': {'labels': {'a': object.spec.jobTemplate.spec.template.spec.restartPolicy}}}}}}}`)}},
		},
		want: `
  match:
    kinds: [Job, CronJob]
  steps:
    - target: Pod
      set:
        metadata:
          labels:
            a: {$cel: pod.spec.restartPolicy}
`,
	}, {
		name: "a step that reads what the last one wrote stays apart",
		rules: []Rule{{Kinds: kinds("ConfigMap"), Steps: []Step{
			set("", `{'data': {'a': 'x'}}`), set("", `{'data': {'$cel': 'y'}}`), set("", `{'metadata': {'labels': {'b': object.data.a}}}`),
		}}},
		want: `
  match:
    kinds: [ConfigMap]
  steps:
    - set:
        data:
          a: x
    - set:
        data: {$cel: "{'$cel': 'y'}"}
    - set:
        metadata:
          labels:
            b: {$cel: object.data.a}
`,
	}, {
		name:  "a default stays on the templates",
		rules: []Rule{{Kinds: kinds("Pod"), Templates: kinds("Workloads"), Steps: []Step{edit(rule.ActionDefault, "", `{'spec': {'runtimeClassName': 'x'}}`)}}},
		want: `
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      default:
        spec:
          runtimeClassName: x
`,
	}, {
		name:  "an overwrite goes to the workload's Pods",
		rules: []Rule{{Kinds: kinds("DaemonSet"), Steps: []Step{set("", inTemplate)}}},
		want: `
  match:
    kinds: [Pod]
    operations: [CREATE]
    when: object.metadata.?ownerReferences.orValue([]).exists(o, o.apiVersion == 'apps/v1' && o.kind == 'DaemonSet')
  steps:
    - set:
        spec:
          schedulerName: x
`,
	}, {
		name:      "unless templates are asked for",
		rules:     []Rule{{Kinds: kinds("DaemonSet"), Steps: []Step{set("", inTemplate)}}},
		templates: true,
		want: `
  match:
    kinds: [DaemonSet]
  steps:
    - target: Pod
      set:
        spec:
          schedulerName: x
`,
	}, {
		name:  "Pods lack their workload's name",
		rules: []Rule{{Kinds: kinds("Deployment"), Match: v1alpha1.Match{Names: []string{"web"}}, Steps: []Step{set("", inTemplate)}}},
		want:  "chooses workloads by their own name or labels",
	}, {
		name:  "Pods do not show their CronJob",
		rules: []Rule{{Kinds: kinds("CronJob"), Steps: []Step{set("spec.jobTemplate.spec.template.spec.containers[*]", `{'image': 'x'}`)}}},
		want:  "does not show that it comes from a CronJob",
	}, {
		name:  "a DaemonSet's nodes are chosen by its template",
		rules: []Rule{{Kinds: kinds("DaemonSet"), Steps: []Step{set("", `{'spec': {'template': {'spec': {'nodeSelector': {'a': 'b'}}}}}`)}}},
		want:  "the controller of a DaemonSet goes by the nodeSelector of the template",
	}, {
		name: "a test of presence stays if another test would fail without it",
		rules: []Rule{{
			Kinds: kinds("ConfigMap"),
			When: tests("has(object.data)", "object.data.?a.orValue('') == 'x'",
				"has(object.metadata.labels)", "object.metadata.?labels.?a.orValue('') == 'x'"),
			Steps: []Step{set("", `{'data': {'b': 'c'}}`)},
		}},
		want: `
  match:
    kinds: [ConfigMap]
    when: has(object.data) && object.data.?a.orValue('') == 'x' && object.metadata.?labels.?a.orValue('') == 'x'
  steps:
    - set:
        data:
          b: c
`,
	}, {
		name: "a step stays apart from one that changes what its items are chosen by",
		rules: []Rule{{Kinds: kinds("Service"), Steps: []Step{
			set("spec.ports[name=http]", `{'name': 'web'}`), set("spec.ports[name=http]", `{'appProtocol': 'http'}`),
		}}},
		want: `
  match:
    kinds: [Service]
  steps:
    - each: spec.ports[name=http]
      set:
        name: web
    - each: spec.ports[name=http]
      set:
        appProtocol: http
`,
	}, {
		name:  "a rule that does not load",
		rules: []Rule{{Kinds: kinds("Pod"), Steps: []Step{set("", `{'spec': {'dnsconfig': {}}}`)}}},
		want:  `did you mean "dnsConfig"?`,
	}, {
		name:  "a rule that lint warns of",
		rules: []Rule{{Kinds: kinds("Pod"), Steps: []Step{edit(rule.ActionDefault, "spec.containers[*]", `{'imagePullPolicy': 'Always'}`)}}},
		want:  "the API server fills this in before admission",
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			source := Top(yamlread.Document{File: "policy.yaml", Line: 1})
			for i := range c.rules {
				c.rules[i].Source = source
			}
			written, err := Write(Policy{Name: "p", Tool: "Tool", Rules: c.rules}, Options{Catalog: kubeschema.NewCatalog(), Templates: c.templates})
			if !strings.HasPrefix(c.want, "\n") {
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Fatalf("got %v, want a refusal with %q", err, c.want)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			_, spec, _ := strings.Cut(string(written.YAML), "\nspec:")
			if diff := cmp.Diff(c.want, spec); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func mustWrite(t *testing.T, rules ...Rule) *Written {
	t.Helper()
	source := Top(yamlread.Document{})
	for i := range rules {
		rules[i].Source = source
	}
	written, err := Write(Policy{Name: "p", Tool: "Tool", Rules: rules}, Options{Catalog: kubeschema.NewCatalog()})
	if err != nil {
		t.Fatal(err)
	}
	return written
}

func TestRulesAreJoinedUnlessTheFirstChangesASelectedLabel(t *testing.T) {
	match := v1alpha1.Match{ObjectSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"stage": "new"}}}
	for label, want := range map[string]int{"stage": 2, "team": 1} {
		written := mustWrite(t,
			Rule{Kinds: kinds("ConfigMap"), Match: match, Steps: []Step{set("", `{'metadata': {'labels': {'`+label+`': 'done'}}}`)}},
			Rule{Kinds: kinds("ConfigMap"), Match: match, Steps: []Step{set("", `{'data': {'a': 'b'}}`)}},
		)
		if len(written.Rules.Rules()) != want {
			t.Errorf("want %d rules, got:\n%s", want, written.YAML)
		}
	}
}

func TestARuleThatIsMovedToPodsSaysHowThoseDiffer(t *testing.T) {
	overwrite := set("", `{'spec': {'schedulerName': 'x'}}`)
	onPods := func(steps ...Step) Rule {
		return Rule{Kinds: kinds("Pod"), Templates: kinds("Workloads"), Steps: steps}
	}
	cases := map[string]Rule{
		"filled in a Pod's resources": onPods(overwrite, edit(rule.ActionDefault, "spec.containers[*]", `{'resources': {'requests': {'cpu': '10m'}}}`)),
		"filled in a Pod's serviceAccountName": {
			Kinds: kinds("Deployment"),
			When:  tests("!has(object.spec.template.spec.serviceAccountName)"),
			Steps: []Step{set("", `{'spec': {'template': {'spec': {'schedulerName': 'x'}}}}`)},
		},
		"DaemonSet still goes by the nodeSelector": onPods(set("", `{'spec': {'nodeSelector': {'a': 'b'}}}`)),
	}
	for want, r := range cases {
		if text := string(mustWrite(t, r).YAML); !strings.Contains(text, want) {
			t.Errorf("want a comment with %q, got:\n%s", want, text)
		}
	}
	if text := string(mustWrite(t, onPods(overwrite)).YAML); strings.Count(text, "#") != 1 {
		t.Errorf("want only the comment that the rule has moved, got:\n%s", text)
	}
}

// FuzzTextStaysText puts a user's text in every place where one is printed, and reads the rule back.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"yes", "<<", "a: b", "a\n---\nb: c", "1.10", " x #y", "${a}", `it's "\d"`, "\u2028", "2001-01-01", "~", "", "- a", "\x1b[2J"} {
		f.Add(text)
	}
	catalog := kubeschema.NewCatalog()
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		literal := celsyntax.String(text)
		policy := Policy{Name: text, Description: text, Origin: text, Tool: "Tool", Rules: []Rule{{
			Source: Top(yamlread.Document{}), Name: text, Notes: []string{text}, Kinds: kinds("ConfigMap"),
			When:  []celsyntax.Expr{celsyntax.Fill("object.data.a == _1", literal)},
			Steps: []Step{{Action: rule.ActionSet, Value: celsyntax.Nest([]string{"data", "b"}, literal)}},
		}}}
		written, err := Write(policy, Options{Catalog: catalog})
		if err != nil {
			t.Fatal(err)
		}
		document, err := yamlread.ReadOneStrict("rule.yaml", written.YAML)
		if err != nil {
			t.Fatal(err)
		}
		spec := document.Value.Get("spec")
		if got := spec.Get("steps").Items()[0].Get("set", "data", "b").Text(); got != text {
			t.Errorf("the value is %q, want %q", got, text)
		}
		when, err := celsyntax.Parse(spec.Get("match", "when").Text())
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := celsyntax.Text(celsyntax.Args(when)[1]); got != text {
			t.Errorf("the condition has %q, want %q", got, text)
		}
	})
}
