package gatekeeper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
)

// A mutatorCase is a mutator, with what is printed for it or else why it is refused.
// What the rules do to objects is compared with Gatekeeper itself, in test/importing.
type mutatorCase struct {
	// Kind is Assign unless it is set.
	Kind string
	Spec json.RawMessage
	// Rules has the notes and the spec of each rule.
	Rules string
	// Refusal is the start of the refusal, from the field on.
	Refusal string
	// Rejected says that Gatekeeper does not accept the mutator either, which test/importing checks.
	Rejected bool
}

func (c mutatorCase) document() string {
	return fmt.Sprintf(`{"apiVersion": "mutations.gatekeeper.sh/v1", "kind": %q, "metadata": {"name": "m"}, "spec": %s}`, cmp.Or(c.Kind, assignKind), c.Spec)
}

func convert(document yamlread.Document, catalog *kubeschema.Catalog) (*draft.Written, error) {
	source := draft.Top(document)
	policy := Convert(source, catalog)
	if err := source.Err(); err != nil {
		return nil, err
	}
	return draft.Write(policy, draft.Options{Catalog: catalog})
}

func convertText(t *testing.T, text string) (*draft.Written, error) {
	t.Helper()
	document, err := yamlread.ReadOneStrict("m.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return convert(document, kubeschema.NewCatalog())
}

func TestRules(t *testing.T) {
	heading := strings.NewReplacer("apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata:\n", "", "  name: m\n", "", "  name: m-2\n", "")
	casefile.Run(t, "testdata/rules/*.yaml", func(c mutatorCase, t *testing.T) {
		written, err := convertText(t, c.document())
		if err != nil {
			t.Fatal(err)
		}
		if diff := gocmp.Diff("---\n"+c.Rules, heading.Replace(string(written.YAML))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestRefusals(t *testing.T) {
	casefile.Run(t, "testdata/refusals/*.yaml", func(c mutatorCase, t *testing.T) {
		_, err := convertText(t, c.document())
		if err == nil || !strings.HasPrefix(err.Error(), "m.yaml:1: "+c.Refusal) {
			t.Errorf("got %v, want the refusal %s", err, c.Refusal)
		}
	})
}

func TestHugeMutatorsAreRefused(t *testing.T) {
	many := func(format string) string {
		var names []string
		for i := range 5000 {
			names = append(names, fmt.Sprintf(format, i))
		}
		return "[" + strings.Join(names, ", ") + "]"
	}
	groups, kinds := many(`"g%d.example"`), many(`"K%d"`)
	for _, c := range []mutatorCase{
		{Spec: []byte(`{"location": "spec.a", "applyTo": [{"versions": ["v1"], "groups": ` + groups + `, "kinds": ` + kinds + `}]}`)},
		{Kind: assignMetadataKind, Spec: []byte(`{"location": "metadata.labels.a", "match": {"kinds": [{"apiGroups": ` + groups + `, "kinds": ` + kinds + `}]}}`)},
	} {
		if _, err := convertText(t, c.document()); err == nil || !strings.Contains(err.Error(), "more than 500 kinds") {
			t.Errorf("got %v, want a refusal for too many kinds", err)
		}
	}
}

// FuzzConvert asks only that every mutator gets rules or a refusal.
func FuzzConvert(f *testing.F) {
	f.Add(uint8(0), "spec.containers[name: a].env[name: B]", `{assign: {value: {name: B}}}`)
	f.Add(uint8(0), "spec.containers[name: *].resources.limits", `{assign: {value: {cpu: 1}}, pathTests: [{subPath: "spec.containers[name: *].resources.limits", condition: MustExist}]}`)
	f.Add(uint8(4), "spec.a[b: 1].c[d: e]", `{assign: {value: {d: e, f: [null, 1.5, {}]}}}`)
	f.Add(uint8(1), "spec.containers[name: a].image", `{assignPath: a, assignTag: ":1"}`)
	f.Add(uint8(2), "metadata.labels.a", `{assign: {fromMetadata: {field: name}}}`)
	f.Add(uint8(3), "spec.tolerations", `{operation: prune, values: {fromList: [{key: a}, null]}}`)
	f.Add(uint8(7), "spec.a[b: c].d", `{values: {fromList: [a, a, [1]]}}`)
	catalog := kubeschema.NewCatalog()
	f.Fuzz(func(t *testing.T, sort uint8, location, parameters string) {
		kind := []string{assignKind, assignImageKind, assignMetadataKind, modifySetKind}[sort%4]
		applyTo := []string{`[{groups: [""], versions: [v1], kinds: [Pod]}]`, `[{groups: [a.example], versions: [v1], kinds: [A]}]`}[sort/4%2]
		if kind == assignMetadataKind {
			applyTo = "null"
		}
		text := fmt.Sprintf("{kind: %s, metadata: {name: m}, spec: {applyTo: %s, location: %q, parameters: %s}}", kind, applyTo, location, parameters)
		document, err := yamlread.ReadOneStrict("m.yaml", []byte(text))
		if err != nil {
			return
		}
		if written, err := convert(document, catalog); err == nil && len(written.YAML) == 0 {
			t.Error("got neither rules nor a refusal")
		}
	})
}
