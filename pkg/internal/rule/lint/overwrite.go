package lint

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// OverwritesTemplate warns of a rule that can overwrite or remove a user's value in a pod template.
// The user's manifest still has that value, so only the webhook keeps it from coming back. There is
// one warning for a rule, since one change to its kinds mends every step.
func OverwritesTemplate(r *rule.Rule) []rule.Problem {
	if r.Audits() {
		return nil
	}
	var worst *write
	for _, kind := range r.Kinds {
		w, found := firstOverwrite(r, kind)
		if found && (worst == nil || outageHarmOf(kind) > outageHarmOf(worst.kind)) {
			worst = &w
		}
	}
	if worst == nil {
		return nil
	}
	verb, advice := "overwrite", "match only Pod instead"
	if worst.step.Action == rule.ActionRemove {
		verb = "remove"
	} else if !worst.isDefaulted() && !worst.buildsOnObject() {
		advice += ", or use default if the user's value may stay"
	}
	message := "this can " + verb + " a user's value in a pod template; while the webhook is down, a manifest that is sent again " +
		outageHarmOf(worst.kind).String() + "; " + advice
	return []rule.Problem{r.Definition.Problem(worst.At(), message)}
}

// outageHarm is what comes of a template that returns to the user's value. A higher one is worse.
type outageHarm uint8

const (
	editIsLost outageHarm = iota
	updateIsRefused
	podsRestart
)

func outageHarmOf(kind *kubeschema.Kind) outageHarm {
	switch {
	case kind.GroupKind == kubeschema.JobKind:
		return updateIsRefused
	case kind.RollsOut():
		return podsRestart
	default:
		return editIsLost
	}
}

func (h outageHarm) String() string {
	return [...]string{"undoes the edit", "is refused, since a Job's template is immutable", "undoes the edit and starts a rollout"}[h]
}

func firstOverwrite(r *rule.Rule, kind *kubeschema.Kind) (first write, found bool) {
	if !kind.HasPod || kind.GroupKind == kubeschema.PodKind {
		return write{}, false
	}
	for _, step := range planOf(r, kind).Steps {
		for _, top := range step.Writes {
			for part := range top.All() {
				w := write{Write: part, rule: r, kind: kind, step: step, path: part.Path()}
				if w.mayOverwrite() && w.couldBeMadeOnPods() {
					return w, true
				}
			}
		}
	}
	return write{}, false
}

// mayOverwrite reports whether the write can take away a value that the object came with.
func (w write) mayOverwrite() bool {
	switch {
	case w.step.Action == rule.ActionDefault:
		return false
	case w.step.Action == rule.ActionRemove:
		return true
	case w.isIdentity() || w.needsAbsence():
		return false
	case w.Parent != nil && w.Parent.Value.Type.Rivals(w.Key()) != nil:
		return true // It displaces the fields that it excludes, even if it is empty.
	case w.Value.Type.Identity != nil:
		// A computed list merges too, so it only adds if its items have nothing but their identity.
		return w.Value.Expr != nil && !hasOnlyIdentity(w.Value.Type)
	default:
		return w.isLeaf()
	}
}

// isIdentity reports whether the value tells which list item the fragment is about. An
// item with another value there is another item, and stays as it is.
func (w write) isIdentity() bool {
	var keys []string
	for part := w.Write; part.Parent != nil; part = part.Parent {
		identity := part.Parent.Value.Type.Identity
		if identity == nil {
			keys = slices.Insert(keys, 0, part.Key())
			continue
		}
		// The two overlap also where the value is the map that holds a key, as secretRef holds name.
		holdsKey := func(key kubeschema.Key) bool {
			return startsWith(keys, key.Path) || startsWith(key.Path, keys) && w.Value.Expr == nil
		}
		return len(identity.Keys) == 0 || slices.ContainsFunc(identity.Keys, holdsKey)
	}
	return false
}

func hasOnlyIdentity(list *kubeschema.Type) bool {
	keys := list.Identity.Keys
	return len(keys) == 0 || len(keys) == len(list.Item().Fields)
}

// couldBeMadeOnPods reports whether the write is in a pod template, and whether a rule for Pod could do the same.
func (w write) couldBeMadeOnPods() bool {
	keys := w.path.MapKeys()
	if !startsWith(keys, w.kind.PodPath) || w.kind.IsEphemeralContainers(keys) || w.isKnativesOwn(keys) {
		return false
	}
	inPod := keys[len(w.kind.PodPath):]
	switch {
	case len(inPod) < 2:
		return w.isKnownToBeInPod()
	case inPod[0] == "spec":
		// A custom kind's template may have fields that no Pod has.
		return kubeschema.IsPodSpecField(inPod[1])
	default:
		// A controller's Pod keeps the labels that it was sent with, so only a template's can be changed.
		return inPod[1] == "annotations" && w.isKnownToBeInPod()
	}
}

// isKnownToBeInPod is needed because custom kinds keep other templates than a pod's at spec.template too.
func (w write) isKnownToBeInPod() bool {
	return w.kind.Builtin || w.kind.IsKnative() || w.step.Target != v1alpha1.TargetObject || w.rule.Spec.PodTemplatePath != ""
}

// isKnativesOwn reports whether Knative itself acts on the value, before there is any Pod: it
// reads its annotations from the template, and refuses a template for some fields.
func (w write) isKnativesOwn(keys []string) bool {
	if !w.kind.IsKnative() {
		return false
	}
	for i, key := range keys {
		if strings.Contains(key, "knative.dev/") || w.kind.KnativeRefusal(keys[:i+1]) != "" {
			return true
		}
	}
	return false
}

// isDefaulted reports whether default would be of no use, because the API server fills the field in first.
func (w write) isDefaulted() bool {
	if w.Parent == nil || w.Parent.Value.Kind != jsontree.Object {
		return false
	}
	field := w.Parent.Value.Type.Fields[w.Key()]
	return field != nil && field.Defaulted
}

func startsWith(keys, prefix []string) bool {
	return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
}
