package gatekeeper

import (
	"regexp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Once a webhook has changed a Pod, the API server runs its own plugins again, and then calls kubegraft a second time.
// By default it does not call Gatekeeper again. So what the plugins add after a mutator stays, while a rule would remove it.

// clearItem removes some fields of the items at a place. It leaves a container what the plugins give
// it. Otherwise each sidecar that a rule adds would lose its token and the limits of a LimitRange.
func (w *walk) clearItem(at place, paths []fieldpath.Path) {
	const mounts, resources = "volumeMounts", "resources"
	chosen := at.each.last()
	if !w.kind.Builtin || !at.t.IsContainer() || chosen.key != "name" {
		if len(paths) > 0 {
			removal := at.remove(paths...)
			removal.When = at.when
			w.add(removal)
		}
		return
	}
	w.note("The container is replaced, but for its token and a LimitRange's values, which the API server adds after Gatekeeper.")
	others := slices.DeleteFunc(slices.Clone(paths), func(path fieldpath.Path) bool { return path[0].Key == mounts || path[0].Key == resources })
	w.add(at.remove(others...))

	isToken := celsyntax.Fill("self.name.matches(_1)", celsyntax.String(kubeschema.TokenVolume.String()))
	w.add(draft.Step{
		Each:   at.each.path().Join(fieldpath.Segment{Key: mounts}, fieldpath.Segment{}),
		When:   []celsyntax.Expr{celsyntax.Not(isToken)},
		Action: rule.ActionRemove,
		Remove: []fieldpath.Path{nil},
	})

	pod := celsyntax.Select(celsyntax.Ident(celenv.Object), w.kind.PodPath...)
	filledIn := celsyntax.OptionalSelect(celsyntax.Select(pod, "metadata"), "annotations", kubeschema.LimitRangerAnnotation)
	removal := at.remove(fieldpath.Of(resources))
	removal.When = []celsyntax.Expr{
		celsyntax.Fill("!_1.orValue('').matches(_2)", filledIn, celsyntax.String("container "+regexp.QuoteMeta(chosen.value)+"(;|$)")),
	}
	w.add(removal)
}

// noteSecondCall is for a whole value that is replaced, where that may have what the plugins add.
func (w *walk) noteSecondCall(at place) {
	inPod := len(at.each) == 0 && w.isAlwaysThere(len(at.keys)-1) && len(at.keys) == len(w.kind.PodPath)+2
	inContainer := w.kind.Builtin && w.typeAt(len(at.each)).IsContainer()
	if inPod && kubeschema.IsAddedToByPlugins(at.keys[len(at.keys)-1]) || inContainer && kubeschema.IsAddedToByPlugins(at.keys[0]) {
		w.note("This also removes what the API server's own plugins add here. After Gatekeeper, they add it again.")
	}
}
