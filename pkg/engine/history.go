package engine

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
)

// followsRecords is false for a subresource. It cannot change the record, nor the fields that a record is about.
func (c *call) followsRecords() bool { return c.subresource() == "" }

func (c *call) readHistory() *record.History {
	// If oldObject cannot be read, mutate returns that error in place of any answer.
	stored, _ := c.stored()
	return record.Read(record.Write{
		Kind: c.describedKind(), Version: c.request.Kind.Version, Object: c.sent, OldObject: stored,
		IsRemade: c.options.Preview && stored == nil,
	})
}

// describedKind returns the request's kind with every place where a rule, or a record, has its pod templates.
func (c *call) describedKind() *kubeschema.Kind {
	if c.knownKind == nil {
		c.knownKind = kubeschema.Join(c.kinds())
	}
	return c.knownKind
}

// kinds returns the request's kind once for each of those places.
func (c *call) kinds() []*kubeschema.Kind {
	kinds := c.rules.Kinds(c.kind)
	if !c.hasRecord || kinds[0].Builtin {
		return kinds
	}
	stored, _ := c.stored()
	kinds = record.WithRecordedTemplates(c.rules.Catalog(), kinds, c.sent)
	return record.WithRecordedTemplates(c.rules.Catalog(), kinds, stored)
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

// pairedOldObject is oldObject with its lists of templates arranged to pair up with the request's. It is nil if there are none.
func (c *call) pairedOldObject() *jsontree.Node {
	switch {
	case c.request.Operation != admissionv1.Update || !c.describedKind().HasPodsInLists():
		return nil
	case c.hasRecord:
		return c.history().PairedOldBare
	default:
		return c.history().PairedOldObject
	}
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
		edits = append(edits, c.differ.Between(author, c.objectType(), c.object, ch.before, ch.after)...)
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
	case c.options.Preview && c.request.Operation == admissionv1.Create && c.kind == kubeschema.PodKind:
		// A Pod that is made anew comes without our earlier edits, so no guard takes a rule's label for its controller's.
		return record.Baseline{Object: c.object}
	case c.request.Operation == admissionv1.Create, !c.followsRecords(), !c.hasRecord && len(changes) == 0:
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
	if !c.followsRecords() {
		return c.withRecordAsSent(decided.kept)
	}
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

// withRecordAsSent is for a rule that copies a Node's annotations to a Binding. The
// API server would put the Node's record in place of the Pod's.
func (c *call) withRecordAsSent(kept *jsontree.Node) *jsontree.Node {
	keys := []string{"metadata", "annotations", v1alpha1.EditsAnnotation}
	return kept.Put(keys, c.sent.Get(keys...))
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
	return c.withoutRefusedRecords(noted)
}

// withoutRefusedRecords is for a CRD whose validation limits a template's annotations, or forbids
// any change of them. Each template in which it refuses the new record keeps the one that is stored.
func (c *call) withoutRefusedRecords(noted *jsontree.Node) *jsontree.Node {
	h := c.history()
	withoutNew := h.KeepTemplateRecords(noted, fieldpath.Path{})
	if jsontree.Equal(withoutNew, noted) {
		return noted
	}
	write := c.newWrite(withoutNew)
	write.OldObject, write.PairedOldObject = h.OldObject, h.PairedOldObject
	var places []fieldpath.Path
	for _, problem := range write.Problems(c.ctx, noted) {
		places = append(places, problem.Path)
	}
	if places == nil {
		return noted
	}
	if withSome := h.KeepTemplateRecords(noted, places...); len(write.Problems(c.ctx, withSome)) == 0 {
		return withSome
	}
	return withoutNew
}
