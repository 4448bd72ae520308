package engine

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
)

func (c *call) readHistory() *record.History {
	// If oldObject cannot be read, mutate returns that error in place of any answer.
	stored, _ := c.stored()
	return record.Read(record.Write{Kinds: c.kinds(stored), Version: c.request.Kind.Version, Object: c.sent, OldObject: stored})
}

// kinds returns the request's kind once for each place where a rule, or a record, has its pod template.
func (c *call) kinds(stored *jsontree.Node) []*kubeschema.Kind {
	kinds := c.rules.Kinds(c.kind)
	if !c.hasRecord || kinds[0].Builtin {
		return kinds
	}
	for _, path := range slices.Concat(record.TemplatePaths(c.sent), record.TemplatePaths(stored)) {
		if !slices.ContainsFunc(kinds, func(kind *kubeschema.Kind) bool { return slices.Equal(kind.PodPath, path) }) {
			kinds = append(kinds, c.rules.Catalog().KindInRequest(c.kind, path))
		}
	}
	return kinds
}

// bare returns the request's object without its records.
func (c *call) bare() *jsontree.Node {
	if c.hasRecord {
		return c.history().Bare
	}
	return c.sent
}

// oldObject returns the stored object without its records, or nil on CREATE.
func (c *call) oldObject() (*jsontree.Node, error) {
	stored, err := c.stored()
	if c.hasRecord {
		return c.history().OldBare, err
	}
	return stored, err
}

// takeOutEarlierEdits makes the user's own object the one that the rules run on.
func (c *call) takeOutEarlierEdits() {
	c.start = c.history().TakeOut(c.mustStay)
	if slices.ContainsFunc(c.start.Undone, c.cannotBeMadeAgain) {
		// Such edits stay too, unless they clash with what the user has now.
		withThose := c.history().TakeOut(func(edit record.Undone) bool { return c.mustStay(edit) || c.cannotBeMadeAgain(edit) })
		if len(c.problemsSince(c.start.Object, withThose.Object)) == 0 {
			c.start = withThose
		}
	}
	if c.optsOut(c.start.Object) && !c.optsOut(c.bare()) {
		// No rule can have removed that label, so the record is forged.
		c.start = record.Start{Object: c.bare()}
	}
	c.startOver(c.start.Object)
	c.bringBackReplacedEdits()
}

// optsOut reports whether an object, or a pod template in it, has the opt-out label.
func (c *call) optsOut(object *jsontree.Node) bool {
	templateOptsOut := func(kind *kubeschema.Kind) bool { return exempt.OptsOut(kind.Pod(object), c.options.OptOutLabel) }
	return exempt.OptsOut(object, c.options.OptOutLabel) || slices.ContainsFunc(c.history().Kinds, templateOptsOut)
}

// bringBackReplacedEdits keeps the edits that cannot be made again through a replace too, whose manifest lacks them.
func (c *call) bringBackReplacedEdits() {
	var places []fieldpath.Path
	for _, edit := range c.history().Replaced() {
		if c.cannotBeMadeAgain(edit) {
			places = append(places, edit.Path)
		}
	}
	if places == nil {
		return
	}
	withStoredEdits := c.history().Baseline(nil, nil).Object
	differences := c.leavesBetween(withStoredEdits, c.object)
	var paths []fieldpath.Path
	for _, place := range places {
		paths = append(paths, differences.Overlapping(place)...)
	}
	withThose := merge.Revert(c.objectType(), withStoredEdits, c.object, paths)
	if len(c.problemsSince(c.object, withThose)) == 0 {
		c.startOver(withThose)
	}
}

func (c *call) mustStay(edit record.Undone) bool {
	switch {
	case c.isAnothers(edit.Author), c.isCopiedToField(edit):
		return true
	case c.history().IsFromTemplate():
		// The workload was validated with its edits, and its Pods are to be alike until the next rollout.
		return !edit.Overwrites() || !c.runs(edit.Rule)
	default:
		// A rule is often limited to CREATE because some operator forbids a change of what it writes.
		return edit.CreateOnly && !edit.InTemplate && c.request.Operation == admissionv1.Update
	}
}

// isAnothers reports whether a rule that we do not have may be running elsewhere, and so is not known to be deleted.
func (c *call) isAnothers(author record.Author) bool {
	if c.rules.Rule(author.Rule) != nil {
		return false
	}
	switch c.options.Recording {
	case WriteRecord:
		return author.Installation != c.options.Installation
	case LeaveRecord:
		return true
	default:
		return false
	}
}

// isCopiedToField reports whether an edit added an annotation to a Pod that now has the same setting in a field.
// The API server copies an AppArmor profile there when it stores a Pod, so the setting would stay in any case.
func (c *call) isCopiedToField(edit record.Undone) bool {
	if c.kind != kubeschema.PodKind || edit.Was != nil {
		return false
	}
	return slices.ContainsFunc(c.history().Kinds[0].Spellings(c.bare()), func(s kubeschema.Spelling) bool {
		addedAnnotation := len(edit.Path) <= len(s.Other) && s.Other[:len(edit.Path)].ID() == edit.Path.ID()
		hasField := new(merge.Locator).Get(c.objectType(), c.bare(), s.Field) != nil
		return s.Winner == kubeschema.NeitherWins && addedAnnotation && hasField
	})
}

// cannotBeMadeAgain reports whether an edit's rule is still there, but made the edit because of how
// the object was written that time. That the rule does not repeat it then says nothing.
func (c *call) cannotBeMadeAgain(edit record.Undone) bool {
	if !c.runs(edit.Rule) {
		return false
	}
	r := c.rules.Rule(edit.Rule)
	return r.DependsOnWrite() || !matchesOperation(r, c.request.Operation)
}

// runs reports whether a rule of that name is enforced on the request's kind.
func (c *call) runs(name string) bool {
	r := c.rules.Rule(name)
	return r != nil && !r.Audits() && r.Plans(c.kind) != nil
}

func matchesOperation(r *rule.Rule, operation admissionv1.Operation) bool {
	return slices.Contains(r.Match.Operations, v1alpha1.Operation(operation))
}

// editsOf returns changes as a record has them.
func (c *call) editsOf(changes []change) []record.Edit {
	var edits []record.Edit
	for _, ch := range changes {
		author := record.Author{
			Rule:         ch.rule.Name,
			Installation: c.options.Installation,
			CreateOnly:   !matchesOperation(ch.rule.Rule, admissionv1.Update),
		}
		edits = append(edits, record.Between(author, ch.rule.plan.Version.Type, c.object, ch.before, ch.after)...)
	}
	return edits
}

// lastingChanges leaves out the last pass, in which any changes only cancelled each other.
func (c *call) lastingChanges() []change {
	return slices.DeleteFunc(slices.Clone(c.changes), func(ch change) bool { return ch.pass == c.passes })
}

// baseline returns what the guards fall back on, given what today's rules make of the object.
func (c *call) baseline(mutated *jsontree.Node, changes []change) record.Baseline {
	switch {
	case c.request.Operation == admissionv1.Create, !c.hasRecord && len(changes) == 0:
		return record.Baseline{Object: c.bare()}
	default:
		return c.history().Baseline(mutated, c.editsOf(changes))
	}
}

// align returns the rules' result with each edit that is made again as the object has it already.
func (c *call) align(mutated *jsontree.Node, baseline record.Baseline) *jsontree.Node {
	if mutated == c.object {
		return mutated
	}
	mutated = record.Align(c.objectType(), c.object, baseline.Object, mutated)
	if baseline.Object == c.bare() {
		return mutated
	}
	return record.Align(c.objectType(), c.object, c.bare(), mutated)
}

// recorded returns the object that the patch is to produce: what has been decided, with its records.
func (c *call) recorded(decided guarded) *jsontree.Node {
	if !c.hasRecord && (decided.kept == c.sent || c.options.Recording != WriteRecord) {
		return decided.kept
	}
	switch c.options.Recording {
	case LeaveRecord:
		return c.history().KeepRecords(decided.kept)
	case FollowRecord:
		if jsontree.Equal(decided.kept, c.bare()) {
			return c.sent
		}
		return decided.kept
	default:
		return c.writeRecords(decided)
	}
}

func (c *call) writeRecords(decided guarded) *jsontree.Node {
	h := c.history()
	changes := c.lastingChanges()
	mayUndo := func(ch change) bool { return ch.undoes || ch.isAdjustment() }
	noted := h.Note(record.Result{
		Object:   decided.kept,
		Baseline: decided.baseline,
		Edits:    c.editsOf(changes),
		AllMade:  decided.held == nil && !slices.ContainsFunc(changes, mayUndo),
		IsGone:   func(author record.Author) bool { return !c.runs(author.Rule) && !c.isAnothers(author) },
	})
	if c.objectType().OpenAPI == nil {
		return noted
	}
	// A CRD's validation may limit a template's annotations, or forbid any change of them.
	withoutNew := h.KeepTemplateRecords(noted)
	write := c.newWrite(c.writes()[0].Kind, withoutNew)
	write.OldObject = h.OldObject
	if !jsontree.Equal(withoutNew, noted) && len(write.Problems(c.ctx, noted)) > 0 {
		return withoutNew
	}
	return noted
}
