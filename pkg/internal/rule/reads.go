package rule

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Reads are the values on which a match or a step depends. What an expression reads
// as self or pod is listed as a part of object, as is a Namespace's own namespaceObject.
type Reads []celenv.Read

// Includes reports whether the value at keys in a variable, or a part of that value, may be read.
func (reads Reads) Includes(variable string, keys ...string) bool {
	return slices.ContainsFunc(reads, func(read celenv.Read) bool {
		return read.Variable == variable && overlap(read.Path.MapKeys(), keys)
	})
}

// reads reports whether any of the rule's plans includes a value among its Reads.
func (r *Rule) reads(variable string, keys ...string) bool {
	for read := range r.allReads() {
		if (Reads{read}).Includes(variable, keys...) {
			return true
		}
	}
	return false
}

// allReads yields the Reads of every match and step of the rule.
func (r *Rule) allReads() iter.Seq[celenv.Read] {
	return func(yield func(celenv.Read) bool) {
		for plan := range r.allPlans() {
			for _, read := range plan.MatchReads {
				if !yield(read) {
					return
				}
			}
			for _, step := range plan.Steps {
				for _, read := range step.Reads {
					if !yield(read) {
						return
					}
				}
			}
		}
	}
}

// ReadsUser reports whether the rule's result may depend on who makes the request.
func (r *Rule) ReadsUser() bool { return r.reads(celenv.Request, "userInfo") }

// DependsOnWrite reports whether the rule may make another edit of the same object,
// depending on who writes it, or on whether and how it was stored before.
func (r *Rule) DependsOnWrite() bool {
	return r.ReadsUser() || r.reads(celenv.Request, "operation") || r.reads(celenv.Request, "options") || r.reads(celenv.OldObject)
}

// Expressions yields the step's condition, if it has one, and each expression that computes a value.
func (s *Step) Expressions() iter.Seq[*celenv.Expression] {
	return func(yield func(*celenv.Expression) bool) {
		if s.When != nil && !yield(s.When) {
			return
		}
		for write := range s.Writes[0].All() {
			if write.Value != nil && write.Value.Expr != nil && !yield(write.Value.Expr) {
				return
			}
		}
	}
}

// ReadsPod reports whether one of the step's expressions reads pod, by itself or through a variable.
func (s *Step) ReadsPod() bool {
	for e := range s.Expressions() {
		if e.Uses(celenv.Pod) {
			return true
		}
	}
	return false
}

// ReadsOf returns what one of a step's expressions reads through self, and what it reads otherwise.
func (p *Plan) ReadsOf(step *Step, e *celenv.Expression) (ofSelf, others Reads) {
	selfList, otherList := readList{kind: p.Kind}, readList{kind: p.Kind}
	for _, read := range e.Reads {
		if read.Variable != celenv.Self {
			otherList.add(read.Variable, read.Path)
			continue
		}
		for _, target := range step.Paths {
			selfList.add(celenv.Object, step.SelfPath(target).Join(read.Path...))
		}
	}
	return selfList.reads, otherList.reads
}

// readList collects the Reads of a match or a step, for one kind.
type readList struct {
	kind  *kubeschema.Kind
	reads Reads
}

func matchReads(kind *kubeschema.Kind, match Match, when *celenv.Expression) Reads {
	list := readList{kind: kind}
	if len(match.Names) > 0 {
		list.add(celenv.Object, fieldpath.Of("metadata", "name"))
		list.add(celenv.Object, fieldpath.Of("metadata", "generateName"))
	}
	if match.OS != "" {
		list.add(celenv.Pod, fieldpath.Of("spec", "os", "name"))
		list.add(celenv.Pod, fieldpath.Of("spec", "nodeSelector", corev1.LabelOSStable))
	}
	list.addSelector(celenv.Object, match.ObjectSelector)
	list.addSelector(celenv.NamespaceObject, match.NamespaceSelector)
	list.addExpression(when, nil)
	return list.reads
}

func stepReads(kind *kubeschema.Kind, step *Step) Reads {
	list := readList{kind: kind}
	for _, target := range step.Paths {
		if step.Containers != nil {
			list.addFilter(target, step.Containers)
		}
		list.addTests(target.Path, step.Each)
		self := step.SelfPath(target)
		for _, path := range step.Remove {
			list.addTests(self, path)
		}
		list.addExpression(step.When, self)
	}
	for _, top := range step.Writes {
		for write := range top.All() {
			if write.Value != nil {
				list.addExpression(write.Value.Expr, top.Path())
			}
		}
	}
	return list.reads
}

func (l *readList) add(variable string, path fieldpath.Path) {
	switch {
	case variable == celenv.Pod:
		variable = celenv.Object
		path = l.kind.TemplatePath().Join(path...)
	case variable == celenv.NamespaceObject && l.kind.GroupKind == kubeschema.NamespaceKind:
		variable = celenv.Object
	}
	l.reads = append(l.reads, celenv.Read{Variable: variable, Path: path})
}

// addExpression takes an expression that may be nil, and the path that self stands for in it.
func (l *readList) addExpression(e *celenv.Expression, self fieldpath.Path) {
	if e == nil {
		return
	}
	for _, read := range e.Reads {
		if read.Variable == celenv.Self {
			l.add(celenv.Object, self.Join(read.Path...))
		} else {
			l.add(read.Variable, read.Path)
		}
	}
}

func (l *readList) addSelector(variable string, selector labels.Selector) {
	if selector == nil {
		return
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		l.add(variable, fieldpath.Of("metadata", "labels", requirement.Key()))
	}
}

// addTests adds the fields by which a path, which starts at from, chooses list items.
func (l *readList) addTests(from, path fieldpath.Path) {
	for i, segment := range path {
		for _, test := range segment.Tests {
			l.add(celenv.Object, slices.Concat(from, path[:i+1], fieldpath.Of(test.Field...)))
		}
	}
}

// addFilter adds the fields by which a filter chooses among the containers of one list.
func (l *readList) addFilter(containers TargetPath, filter *ContainerFilter) {
	addField := func(key string) { l.add(celenv.Object, containers.Path.Join(fieldpath.Segment{Key: key})) }
	if len(filter.Names)+len(filter.ExcludeNames) > 0 {
		addField("name")
	}
	if len(filter.Images) > 0 {
		addField("image")
	}
	takesBothSorts := slices.Contains(filter.Types, v1alpha1.ContainerInit) && slices.Contains(filter.Types, v1alpha1.ContainerSidecar)
	if containers.List == kubeschema.InitContainers && !takesBothSorts {
		addField("restartPolicy")
	}
}
