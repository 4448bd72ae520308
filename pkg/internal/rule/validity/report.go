package validity

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// report is what the checks of one object share.
type report struct {
	kind *kubeschema.Kind
	// oldObject is nil on CREATE.
	oldObject *jsontree.Node
	// minor is the version of Kubernetes whose validation applies.
	minor int
	// onlyRefusals leaves out what the API server accepts, though it cannot work.
	onlyRefusals bool
	// partialTemplates are those for which the object's controller supplies whatever they lack.
	partialTemplates sets.Set[*jsontree.Node]

	locator  merge.Locator
	problems []Problem
}

func (r *report) isCreate() bool { return r.oldObject == nil }

func (r *report) isUpdate() bool { return r.oldObject != nil }

func (r *report) latest() *Problem { return &r.problems[len(r.problems)-1] }

// redact gives the latest problem, whose reason quotes the object, one that can be logged.
func (r *report) redact(reason string) { r.latest().Redacted = reason }

// refuse reports that the API server would refuse the value. others are the values that
// it conflicts with, so that a rule which edited one of those is blamed as well.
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

// refuseUpdate is refuse for a value that would do in a new object, but not in this update.
func (v *value) refuseUpdate(reason string, others ...*value) {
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

// refuseWithout refuses a name that no item of a list has. The missing item counts as
// a cause, so that a rule which removed it is blamed.
func (v *value) refuseWithout(list *value, reason string) {
	item := fieldpath.Segment{Tests: []fieldpath.Test{{Field: []string{"name"}, Value: v.text()}}}
	v.report.problems = append(v.report.problems, problemAt(v.path(), reason, list.path().Join(item)))
}
