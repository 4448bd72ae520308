package draft

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// podPlace is where the kinds of a rule keep their pod.
type podPlace struct {
	// known is false unless they are built in, and all keep one in the same place. What a
	// custom kind has at spec.template need not be a pod.
	known bool
	keys  []string
}

func podPlaceOf(kinds []*kubeschema.Kind) podPlace {
	for _, kind := range kinds {
		if !kind.Builtin || !kind.HasPod || !slices.Equal(kind.PodPath, kinds[0].PodPath) {
			return podPlace{}
		}
	}
	return podPlace{known: true, keys: kinds[0].PodPath}
}

// holds reports whether a place is in a part of the pod that a Pod and its template have in common.
func (p podPlace) holds(keys []string) bool {
	return p.known && slices.ContainsFunc(kubeschema.CopiedToPods, func(part []string) bool {
		prefix := slices.Concat(p.keys, part)
		return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
	})
}

func (p podPlace) holdsAll(places Places) bool {
	return !slices.ContainsFunc(places, func(keys []string) bool { return !p.holds(keys) })
}

// fromPod has an expression read as pod what it reads of the pod through object.
func (p podPlace) fromPod(e celsyntax.Expr) celsyntax.Expr {
	if !p.known || declares(e, celenv.Pod) || declares(e, celenv.Object) {
		return e
	}
	return p.rewritePaths(e)
}

func (p podPlace) rewritePaths(e celsyntax.Expr) celsyntax.Expr {
	path, isPath := celsyntax.PathOf(e)
	if isPath && path.Variable == celenv.Object && p.holds(path.Keys) {
		return p.withoutPrefix(e)
	}
	children := celsyntax.Children(e)
	for i, child := range children {
		children[i] = p.rewritePaths(child)
	}
	return celsyntax.WithChildren(e, children)
}

// withoutPrefix puts pod in the place of the start of a path, unless an optional begins within that start.
func (p podPlace) withoutPrefix(e celsyntax.Expr) celsyntax.Expr {
	if celsyntax.Same(e, celsyntax.Select(celsyntax.Ident(celenv.Object), p.keys...)) {
		return celsyntax.Ident(celenv.Pod)
	}
	children := celsyntax.Children(e)
	if len(children) > 0 {
		children[0] = p.withoutPrefix(children[0])
	}
	return celsyntax.WithChildren(e, children)
}

// declares reports whether a macro within an expression has a variable of some name.
func declares(e celsyntax.Expr, name string) bool {
	return slices.Contains(celsyntax.Bound(e), name) ||
		slices.ContainsFunc(celsyntax.Children(e), func(child celsyntax.Expr) bool { return declares(child, name) })
}

func (p podPlace) allFromPod(expressions []celsyntax.Expr) []celsyntax.Expr {
	var rewritten []celsyntax.Expr
	for _, e := range expressions {
		rewritten = append(rewritten, p.fromPod(e))
	}
	return rewritten
}

// targeted returns a step that starts as deep in the object as it can. It is not ok if ContainerWhen cannot be said.
func (p podPlace) targeted(from Step) (s step, ok bool) {
	s = step{
		each: from.Each, when: p.allFromPod(from.When), action: from.Action, remove: from.Remove, position: from.Position,
		reads: slices.Concat(from.Reads(), from.chosenBy()), writes: from.Writes(),
	}
	if from.Value != nil {
		s.value = p.fromPod(from.Value)
	}
	if !p.holdsAll(s.writes) {
		return s, len(from.ContainerWhen) == 0
	}
	s.target = v1alpha1.TargetPod
	if len(s.each) == 0 {
		if s.value != nil {
			s.value = below(s.value, len(p.keys))
		}
		s.remove = nil
		for _, path := range from.Remove {
			s.remove = append(s.remove, path[len(p.keys):])
		}
		return s, len(from.ContainerWhen) == 0
	}
	s.each = s.each[len(p.keys):]
	return s.onContainers(from.ContainerWhen)
}
