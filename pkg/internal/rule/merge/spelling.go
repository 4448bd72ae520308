package merge

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Respeller makes the two spellings of a setting act as one. Its methods take an
// object before and after one step.
type Respeller struct {
	Kind *kubeschema.Kind
	Type *kubeschema.Type

	locator Locator
}

// Overridden is a value that a default wrote although the object has the setting in another place.
type Overridden struct{ Written, Present fieldpath.Path }

// stepEffect is what a step did to a setting that now has both spellings.
type stepEffect struct {
	// written is the spelling that the step changed, and kept the one that it left.
	written, kept fieldpath.Path
	// writtenWins is set if the API server goes by written where the two differ.
	writtenWins bool
	// agree is set if the two say the same.
	agree bool
	// needless is set if the step only added what the API server folds away.
	needless bool
}

// effects passes over a setting of which the step wrote both spellings, or neither.
func (r *Respeller) effects(before, after *jsontree.Node) []stepEffect {
	var effects []stepEffect
	for _, s := range r.Kind.Spellings(r.Type, after) {
		field, other := r.get(after, s.Field), r.get(after, s.Other)
		if field.IsNull() || other.IsNull() {
			continue
		}
		oldOther := r.get(before, s.Other)
		wroteField, wroteOther := field != r.get(before, s.Field), other != oldOther
		switch {
		case wroteField && !wroteOther:
			effects = append(effects, stepEffect{
				written: s.Field, kept: s.Other,
				writtenWins: s.Winner == kubeschema.FieldWins,
				agree:       s.Agree(field, other),
			})
		case wroteOther && !wroteField:
			agree := s.Agree(field, other)
			effects = append(effects, stepEffect{
				written: s.Other, kept: s.Field,
				writtenWins: s.Winner == kubeschema.OtherWins,
				agree:       agree,
				needless:    agree && s.Folded && oldOther.IsNull(),
			})
		}
	}
	return effects
}

func (r *Respeller) get(object *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	return r.locator.Get(r.Type, object, path)
}

// AfterDefault takes back what a default wrote beside the other spelling, unless the two agree.
func (r *Respeller) AfterDefault(before, after *jsontree.Node) (*jsontree.Node, []Overridden) {
	var paths []fieldpath.Path
	var overridden []Overridden
	for _, effect := range r.effects(before, after) {
		if !effect.agree || effect.needless {
			paths = append(paths, effect.written)
			overridden = append(overridden, Overridden{effect.written, effect.kept})
		}
	}
	return Revert(r.Type, before, after, paths), overridden
}

// AfterSet removes the other spelling of what was set, if that would win or clash.
func (r *Respeller) AfterSet(before, after *jsontree.Node) *jsontree.Node {
	var needless, stale []fieldpath.Path
	for _, effect := range r.effects(before, after) {
		if effect.needless {
			needless = append(needless, effect.written)
		} else if !effect.agree && !effect.writtenWins {
			stale = append(stale, effect.kept)
		}
	}
	return RemoveAll(r.Type, Revert(r.Type, before, after, needless), stale)
}

// Removal is what a remove step was told to do.
type Removal struct {
	// Paths lead from each of the Targets, which are values in the object before the step.
	Paths   []fieldpath.Path
	Targets map[*jsontree.Node]bool
	// RuleWrites reports whether another step of the rule may write a place.
	RuleWrites func(keys []string) bool
}

// AfterRemove removes the other spelling of each setting that the step named.
// It spares one that the rule writes, so that a rule can move a setting from one to the other.
func (r *Respeller) AfterRemove(before, after *jsontree.Node, removal Removal) *jsontree.Node {
	var others []fieldpath.Path
	for _, s := range r.Kind.Spellings(r.Type, before) {
		if r.names(removal, before, s.Field) && !removal.RuleWrites(s.Other.MapKeys()) {
			others = append(others, s.Other)
		}
		if r.names(removal, before, s.Other) && !removal.RuleWrites(s.Field.MapKeys()) {
			others = append(others, s.Field)
		}
	}
	return RemoveAll(r.Type, after, others)
}

// names reports whether a removal is of this very place, whether or not there is a value in it.
func (r *Respeller) names(removal Removal, object *jsontree.Node, place fieldpath.Path) bool {
	return slices.ContainsFunc(removal.Paths, func(path fieldpath.Path) bool {
		start := len(place) - len(path)
		if len(path) == 0 || start < 0 || !slices.Equal(path.MapKeys(), place[start:].MapKeys()) {
			return false
		}
		for i, segment := range path {
			if segment.Items() && !segment.Matches(r.get(object, place[:start+i+1])) {
				return false
			}
		}
		return removal.Targets[r.get(object, place[:start])]
	})
}
