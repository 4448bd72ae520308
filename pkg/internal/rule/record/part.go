package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// part is what has a record of its own: a pod template, or the rest of the object.
// Its nodes and the paths of its edits start at that template, or at the object.
type part struct {
	history *History
	kind    *kubeschema.Kind
	// index is the part's place among those of the history.
	index int
	// path is empty for the rest of the object.
	path fieldpath.Path
	t    *kubeschema.Type

	// isLeftAlone is set if the record belongs to the object's controller, which copied
	// it from an object of its own and would put it back.
	isLeftAlone bool
	// recordKind is the Kind of the record that the part has or gets.
	recordKind string

	// sent and stored are object and oldObject with their records.
	sent, stored           *jsontree.Node
	object, oldObject, own *jsontree.Node
	record, oldRecord      Record
	// ofOtherVersions are recorded edits of fields that the request's version of the kind does not have.
	ofOtherVersions []Edit
	// isAccurate is set if object has all the edits of its record, and no other record's.
	isAccurate bool
	// edits are those to take out of object, and manifests show which of them the user has made their own.
	edits                   []Edit
	manifests, oldManifests manifests
	// updaters have the fields that have been written by other means than an apply.
	updaters manifests
}

func (p *part) isTemplate() bool { return len(p.path) > 0 }

func (p *part) isFrozen() bool { return p.isTemplate() && p.kind.Frozen.Covers(p.path) }

// isEditOfStored is that of History for one part. Most lists of templates are atomic, so that an apply or a
// merge patch puts the manifest's items in the place of the stored ones. A template that has no record shows that.
func (p *part) isEditOfStored() bool {
	isReplaced := p.path.HasItems() && annotationOf(p.sent) == ""
	return p.history.isEditOfStored() && !isReplaced
}

func (p *part) undoer(m manifests) undoer {
	return undoer{finder: &p.history.finder, t: p.t, manifests: m, updaters: p.updaters}
}

// readRecords reads the part's records in the request's object and in the stored one.
func (p *part) readRecords() {
	h := p.history
	p.recordKind = p.kind.GroupKind.String()
	if p.isTemplate() {
		p.recordKind = templateKind
	}
	record, err := Parse(annotationOf(p.sent))
	// Most updates bring the stored record with them, as "scale" does in the engine's BenchmarkRecord.
	oldRecord := record.clone()
	if !jsontree.Equal(annotationIn(p.sent), annotationIn(p.stored)) {
		oldRecord, _ = Parse(annotationOf(p.stored)) // A damaged record is as good as none.
	}
	if p.kind.GroupKind == kubeschema.PodKind && (record.Kind == templateKind || oldRecord.Kind == templateKind) {
		p.recordKind = templateKind
	}

	isCopy := err == nil && record.Kind != p.recordKind
	p.isLeftAlone = kubeschema.Controller(h.Object) != nil && (p.isTemplate() || isCopy)
	if !p.isLeftAlone {
		p.record, p.oldRecord = p.trusted(record), p.trusted(oldRecord)
		if slices.ContainsFunc(p.record.Edits, removesToken) && p.hasNewToken() {
			p.record.Edits = slices.DeleteFunc(p.record.Edits, removesToken)
		}
		p.isAccurate = len(p.record.Edits) == len(record.Edits)
		p.ofOtherVersions = slices.DeleteFunc(slices.Clone(p.oldRecord.Edits), func(edit Edit) bool { return !p.isOfOtherVersion(edit) })
	}
}

// isOfOtherVersion reports whether only another version of the kind has an edit's field. A
// write through this version neither shows nor changes it, so the record is to keep the edit.
func (p *part) isOfOtherVersion(edit Edit) bool {
	has := func(version kubeschema.Version) bool { return hasField(version.Type.At(p.path), edit.Path) }
	return len(p.kind.Versions) > 1 && !hasField(p.t, edit.Path) && slices.ContainsFunc(p.kind.Versions, has)
}

func hasField(t *kubeschema.Type, path fieldpath.Path) bool {
	for _, segment := range path {
		if t.Shape == kubeschema.Struct && t.Unknown == kubeschema.Refuse && t.Fields[segment.Key] == nil {
			return false
		}
		t, _ = new(finder).child(t, nil, segment)
	}
	return true
}

// trusted returns a record without the edits that no rule can have made in this part.
func (p *part) trusted(record Record) Record {
	if record.Kind != p.recordKind {
		return Record{}
	}
	record.Edits = slices.DeleteFunc(record.Edits, func(edit Edit) bool {
		t, _ := p.history.finder.get(p.t, nil, edit.Path)
		return !p.canRecord(edit.Path) || !t.Fits(edit.Was) || p.hasBeenScaled(edit)
	})
	return record
}

// hasBeenScaled reports whether a write to the scale subresource, which the webhook does not see, has
// set an edit's field since. The value is then the user's, even if it is again the one that we wrote.
func (p *part) hasBeenScaled(edit Edit) bool {
	if p.isTemplate() || edit.Path[0].Key != "spec" {
		return false
	}
	return slices.ContainsFunc(p.history.OldObject.Get("metadata", "managedFields").Items(), func(manager *jsontree.Node) bool {
		if manager.Get("subresource").Text() != "scale" {
			return false
		}
		_, owned := new(finder).get(p.t, shapeOf(manager.Get("fieldsV1")), edit.Path)
		return owned == ownedWhole
	})
}

// editableMetadata has the fields of an object's metadata that an update can change.
var editableMetadata = []string{"labels", "annotations", "finalizers", "ownerReferences"}

// canRecord reports whether an edit at a path may be taken out again.
func (p *part) canRecord(path fieldpath.Path) bool {
	if startsWith(path, annotationPath) {
		return false
	}
	if p.isTemplate() {
		return true
	}
	if path[0].Key == "metadata" {
		return len(path) > 1 && slices.Contains(editableMetadata, path[1].Key)
	}
	if p.kind.GroupKind == kubeschema.PodKind && len(path) > 1 && kubeschema.IsFilledFromClass(path[1].Key) {
		return false // What it held was never the user's, and it is filled in again if the class changes.
	}
	overlaps := func(keys []string) bool { return startsWith(path, keys[:min(len(path), len(keys))]) }
	// A list of templates is not kept out. A rule may add or remove its items, and to one that
	// does not know of the templates it is one value, as it was in the records of earlier releases.
	overlapsTemplate := func(template fieldpath.Path) bool {
		shared := min(len(path), len(template))
		return !template.HasItems() && path[:shared].Equal(template[:shared]) && p.history.templateAt(template) != nil
	}
	return !slices.ContainsFunc(kubeschema.ReadOnly, overlaps) && !slices.ContainsFunc(p.kind.PodPaths, overlapsTemplate) &&
		!namesItemByPlace(p.t, path)
}

// namesItemByPlace reports whether a path goes through an item of a list of templates
// that no name tells from the others. It could lead to another item by the next write.
func namesItemByPlace(t *kubeschema.Type, path fieldpath.Path) bool {
	for i, segment := range path {
		if t.HoldsPods && t.Identity.Inferred && segment.Items() && (segment.Tests == nil || segment.Nth > 0) {
			return true
		}
		t = t.At(path[i : i+1])
	}
	return false
}

func startsWith(path fieldpath.Path, keys []string) bool {
	hasKey := func(segment fieldpath.Segment, key string) bool { return segment.Key == key }
	return len(path) >= len(keys) && slices.EqualFunc(path[:len(keys)], keys, hasKey)
}

// strip returns a form of the part without its record.
func (p *part) strip(holder *jsontree.Node) *jsontree.Node {
	switch {
	case p.isLeftAlone:
		return holder
	case p.isTemplate() && !p.kind.Builtin:
		return stripCustomTemplate(holder)
	default:
		return withoutAnnotation(holder)
	}
}

// stripCustomTemplate takes out the metadata too, if the record was all that it had.
// The API server gives a built-in template its metadata in any case.
func stripCustomTemplate(template *jsontree.Node) *jsontree.Node {
	stripped := withoutAnnotation(template)
	if stripped != template && len(stripped.Get("metadata").Members()) == 0 {
		return stripped.With(jsontree.Member{Key: "metadata"})
	}
	return stripped
}

// chooseEdits decides which edits are to be taken out of the request's object.
func (p *part) chooseEdits() {
	h := p.history
	p.edits = p.record.Edits
	if p.record.Edits == nil && p.oldRecord.Edits == nil {
		return
	}
	p.manifests = p.manifestsIn(h.applied())
	p.oldManifests = p.manifestsIn(h.oldApplied())
	if p.manifests != nil && slices.ContainsFunc(slices.Concat(p.record.Edits, p.oldRecord.Edits), Edit.removes) {
		p.readUpdaters()
	}
	if h.OldObject == nil {
		return
	}

	hasStoredRecord := annotationOf(p.sent) == annotationOf(p.stored)
	hasLostRecord := p.record.Edits == nil && h.isEditOfStored()
	switch {
	case p.isTemplate() && (hasStoredRecord || hasLostRecord) && p.t.Same(p.object, p.oldObject):
		// The template is as it is stored. Neither a lost record nor another manifest is worth a restart.
		p.edits, p.manifests = p.oldRecord.Edits, p.oldManifests
	case !hasStoredRecord && p.isEditOfStored():
		// A patch can lose the record, or bring another, and still keep the stored edits. Only a
		// value that is there shows that, so nothing that a rule removed is put back on this account.
		p.edits = slices.Concat(slices.DeleteFunc(slices.Clone(p.oldRecord.Edits), Edit.removes), p.record.Edits)
	}
}

func (p *part) readUpdaters() {
	h := p.history
	if h.updaters == nil {
		h.updaters = h.split(updatersOf(h.Object))
	}
	for _, holders := range h.updaters {
		if fields := holders[p.index]; !fields.IsNull() {
			p.updaters = append(p.updaters, fields)
		}
	}
}

// manifestsIn returns the part of each of an object's manifests that tells what the user wants.
func (p *part) manifestsIn(ofObject splitManifests) manifests {
	var found manifests
	for _, holders := range ofObject {
		holder := holders[p.index]
		// One that has a record is a backup of a stored object, and has our edits as well as the user's values.
		isBackup := holder.Get(annotationPath...) != nil
		if !isBackup && (!p.isTemplate() || holder.Get("spec") != nil) {
			found = append(found, holder)
		}
	}
	return found
}
