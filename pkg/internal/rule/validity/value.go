package validity

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// report is what the checks of one object share.
type report struct {
	kind *kubeschema.Kind
	// stored is nil on CREATE.
	stored *jsontree.Node
	// minor is the version of Kubernetes whose validation applies.
	minor int
	// onlyRefusals leaves out what the API server accepts, though it cannot work.
	onlyRefusals bool
	// overlay is set if the object's controller supplies whatever its pod template lacks.
	overlay bool

	locator  merge.Locator
	problems []Problem
}

func (r *report) latest() *Problem { return &r.problems[len(r.problems)-1] }

// redact gives the latest problem, whose reason quotes the object, one that can be logged.
func (r *report) redact(reason string) { r.latest().Redacted = reason }

// value is a place in an object, which may be empty. It reads as the API server
// would validate it: zero values are dropped, and defaults are filled in.
type value struct {
	report *report
	t      *kubeschema.Type
	// node is what is there after the edits, and sent what was there before them.
	node, sent *jsontree.Node

	// A value is its parent's entry of this key or, in a list, its item at this index.
	parent *value
	key    string
	index  int
}

// get follows keys through maps.
func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		v = &value{report: v.report, t: v.t.Child(key), node: v.read(v.node, key), sent: v.read(v.sent, key), parent: v, key: key}
	}
	return v
}

func (v *value) read(parent *jsontree.Node, key string) *jsontree.Node {
	if parent == nil {
		return nil
	}
	t := v.t
	if t.Model != nil && !v.report.kind.Builtin {
		// A custom kind's template is stored as it is, but its Pods get the defaults.
		t = kubeschema.FromGo(t.Model)
	}
	if node := parent.Get(key); !t.Drops(key, node) {
		return node
	}
	if field := t.Fields[key]; field != nil && !field.Conditional {
		return field.Default
	}
	return nil
}

// items returns those of a list.
func (v *value) items() []*value {
	origins := jsontree.Origins(v.sent, v.node)
	items := make([]*value, len(origins))
	for i, origin := range origins {
		items[i] = v.item(i, origin)
	}
	return items
}

func (v *value) item(index int, sent *jsontree.Node) *value {
	return &value{report: v.report, t: v.t.Item(), node: v.node.Items()[index], sent: sent, parent: v, index: index}
}

// entries returns those of a map.
func (v *value) entries() []*value {
	var entries []*value
	for _, m := range v.node.Members() {
		entries = append(entries, v.get(m.Key))
	}
	return entries
}

// each returns one field of each value.
func each(values []*value, keys ...string) []*value {
	fields := make([]*value, len(values))
	for i, v := range values {
		fields[i] = v.get(keys...)
	}
	return fields
}

// byText files values by their text.
func byText(values []*value) map[string]*value {
	filed := make(map[string]*value, len(values))
	for _, v := range values {
		filed[v.text()] = v
	}
	return filed
}

func (v *value) present() bool { return !v.node.IsNull() }
func (v *value) changed() bool { return !jsontree.Equal(v.node, v.sent) }
func (v *value) text() string  { return v.node.Text() }
func (v *value) isTrue() bool  { return v.text() == "true" }
func (v *value) isFalse() bool { return v.text() == "false" }

// is reports whether the value has one of the texts.
func (v *value) is(texts ...string) bool { return slices.Contains(texts, v.text()) }

// blank reports whether the value is absent, an empty string or an empty list.
func (v *value) blank() bool {
	return v.node.Kind() != jsontree.Object && v.text() == "" && len(v.node.Items()) == 0
}

// integer is 0 if the value is absent.
func (v *value) integer() int64 {
	number, _ := strconv.ParseInt(v.text(), 10, 64)
	return number
}

// quantity is 0 if the value is absent. It is rounded as the API server rounds resources.
func (v *value) quantity() *resource.Quantity {
	quantity, _ := kubeschema.ParseQuantity(v.node)
	quantity.RoundUp(resource.Milli)
	return &quantity
}

// path returns where the value is.
func (v *value) path() fieldpath.Path {
	switch {
	case v.parent == nil:
		return nil
	case v.key == "" && v.parent.node.Kind() == jsontree.Array:
		return append(v.parent.path(), v.report.locator.Item(v.parent.t, v.parent.node, v.index))
	default:
		return append(v.parent.path(), fieldpath.Segment{Key: v.key})
	}
}

// refuse reports that the API server would refuse the value, given the others.
// The reason is logged, so one that quotes the object must be followed by redact.
func (v *value) refuse(reason string, others ...*value) {
	problem := problemAt(v.path(), reason)
	for _, other := range others {
		problem.Causes = append(problem.Causes, other.path())
	}
	v.report.problems = append(v.report.problems, problem)
}

// cannotWork is refuse for a value that the API server accepts, and that then fails in the pod.
func (v *value) cannotWork(reason string, others ...*value) {
	if !v.report.onlyRefusals {
		v.refuse(reason, others...)
		v.report.latest().accepted = true
	}
}

// freeze is refuse for a value that would do in a new object, but not in this update.
func (v *value) freeze(reason string, others ...*value) {
	v.refuse(reason, others...)
	v.report.latest().Frozen = true
}

// forbid refuses the value if it is there.
func (v *value) forbid(reason string, others ...*value) {
	if v.present() {
		v.refuse(reason, others...)
	}
}

// require refuses the value if it is blank.
func (v *value) require(reason string, others ...*value) {
	if v.blank() {
		v.refuse(reason, others...)
	}
}

// refuseWithout refuses a name that no item of a list has, which may be since one was removed.
func (v *value) refuseWithout(list *value, reason string) {
	item := fieldpath.Segment{Tests: []fieldpath.Test{{Field: []string{"name"}, Value: v.text()}}}
	v.report.problems = append(v.report.problems, problemAt(v.path(), reason, list.path().Join(item)))
}
