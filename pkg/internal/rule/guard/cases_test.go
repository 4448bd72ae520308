package guard_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

// guardCase is one write, and what a guard keeps of it. The objects are YAML,
// and have only the fields that matter to the case.
type guardCase struct {
	name string
	// kind is written as in a rule's match.kinds.
	kind string

	// oldObject is what the API server has stored. It is empty on CREATE.
	oldObject string
	// object is what the client sent.
	object string
	// own, if set, is object without our earlier edits.
	own string
	// mutated is what the rules made of the object.
	mutated string
	// kept is what the guard must return.
	kept string

	keepsTemplate bool
	allowRollout  bool
	optOutLabel   string
	ownerSelector string
}

// guardFunc is a method of guard.Write.
type guardFunc func(guard.Write, *jsontree.Node) *jsontree.Node

var catalog = kubeschema.NewCatalog()

// runCases tries each case in two ways. The rules' result usually shares with the
// object whatever they did not touch, and the guards skip what is shared. But
// rules that undo each other leave equal copies, and the answer must be the same.
func runCases(t *testing.T, keep guardFunc, cases []guardCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			write := c.write(t)
			want := parse(t, c.kept)

			shared := asEditOf(write.Object, parse(t, c.mutated))
			if got := keep(write, shared); !jsontree.Equal(got, want) {
				t.Errorf("the guard kept\n  %s\nwant\n  %s", got.JSON(), want.JSON())
			}
			copied := parse(t, c.mutated)
			if got := keep(write, copied); !jsontree.Equal(got, want) {
				t.Errorf("of a copy, the guard kept\n  %s\nwant\n  %s", got.JSON(), want.JSON())
			}
		})
	}
}

func (c guardCase) write(t *testing.T) guard.Write {
	t.Helper()
	groupKinds, err := kubeschema.ParseKinds(c.kind)
	if err != nil {
		t.Fatal(err)
	}
	kind := catalog.Kind(groupKinds[0])
	write := guard.Write{
		Kind:         kind,
		Type:         kind.Versions[0].Type,
		Object:       parse(t, c.object),
		AllowRollout: c.allowRollout,
		OptOutLabel:  c.optOutLabel,
	}
	if c.keepsTemplate {
		write.Unchanged = sets.New(kind.Pod(write.Object))
	}
	if c.oldObject != "" {
		write.OldObject = parse(t, c.oldObject)
	}
	write.Own = write.Object
	if c.own != "" {
		write.Own = asEditOf(write.Object, parse(t, c.own))
	}
	if c.ownerSelector != "" {
		requirements, err := labels.ParseToRequirements(c.ownerSelector)
		if err != nil {
			t.Fatal(err)
		}
		write.OwnerSelector = func() labels.Requirements { return requirements }
	}
	return write
}

func parse(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	tree, err := jsontree.Parse(data)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return tree
}

// asEditOf returns edited as the rules would have made it: every part that is
// as in original is the very node of original. List items pair up by position.
func asEditOf(original, edited *jsontree.Node) *jsontree.Node {
	if jsontree.Equal(original, edited) {
		return original
	}
	if original.Kind() != edited.Kind() || !edited.IsCollection() {
		return edited
	}
	if edited.Kind() == jsontree.Array {
		var items []*jsontree.Node
		for i, item := range edited.Items() {
			if i < len(original.Items()) {
				item = asEditOf(original.Items()[i], item)
			}
			items = append(items, item)
		}
		return original.WithItems(items)
	}
	var members []jsontree.Member
	for _, member := range edited.Members() {
		member.Value = asEditOf(original.Get(member.Key), member.Value)
		members = append(members, member)
	}
	return jsontree.NewObject(members...)
}

// spec returns an object whose spec has the given fields.
func spec(fields string) string { return "spec: {" + fields + "}" }

// container returns a Pod whose one container has the given fields beside its name.
func container(fields string) string { return spec("containers: [{name: app, " + fields + "}]") }

// template returns a workload whose pod template's spec has the given fields.
func template(fields string) string { return spec("template: {spec: {" + fields + "}}") }
