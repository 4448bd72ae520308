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
	// path is empty for the rest of the object.
	path []string
	t    *kubeschema.Type

	// isLeftAlone is set if the record belongs to the object's controller, which copied
	// it from an object of its own and would put it back.
	isLeftAlone bool
	// recordKind is the Kind of the record that the part has or gets.
	recordKind string

	object, oldObject *jsontree.Node
	record, oldRecord Record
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
	record, err := Parse(annotationOf(h.Object.Get(p.path...)))
	oldRecord, _ := Parse(annotationOf(h.OldObject.Get(p.path...))) // A damaged record is as good as none.
	if p.kind.GroupKind == kubeschema.PodKind && (record.Kind == templateKind || oldRecord.Kind == templateKind) {
		p.recordKind = templateKind
	}

	isCopy := err == nil && record.Kind != p.recordKind
	p.isLeftAlone = kubeschema.Controller(h.Object) != nil && (p.isTemplate() || isCopy)
	if !p.isLeftAlone {
		p.record, p.oldRecord = p.trusted(record), p.trusted(oldRecord)
		p.isAccurate = len(p.record.Edits) == len(record.Edits)
		p.ofOtherVersions = slices.DeleteFunc(slices.Clone(p.oldRecord.Edits), func(edit Edit) bool { return !p.isOfOtherVersion(edit) })
	}
}

// isOfOtherVersion reports whether only another version of the kind has an edit's field. A
// write through this version neither shows nor changes it, so the record is to keep the edit.
func (p *part) isOfOtherVersion(edit Edit) bool {
	has := func(version kubeschema.Version) bool { return hasField(version.Type.Child(p.path...), edit.Path) }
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
	overlapsTemplate := func(other *part) bool { return other.isTemplate() && overlaps(other.path) }
	return !slices.ContainsFunc(kubeschema.ReadOnly, overlaps) && !slices.ContainsFunc(p.history.parts, overlapsTemplate)
}

func startsWith(path fieldpath.Path, keys []string) bool {
	hasKey := func(segment fieldpath.Segment, key string) bool { return segment.Key == key }
	return len(path) >= len(keys) && slices.EqualFunc(path[:len(keys)], keys, hasKey)
}

// strip returns an object without this part's record.
func (p *part) strip(object *jsontree.Node) *jsontree.Node {
	holder := object.Get(p.path...)
	stripped := withoutAnnotation(holder)
	if p.isLeftAlone || stripped == holder {
		return object
	}
	// The API server gives a built-in template its metadata in any case.
	if !p.kind.Builtin && p.isTemplate() && len(stripped.Get("metadata").Members()) == 0 {
		stripped = stripped.With(jsontree.Member{Key: "metadata"})
	}
	return object.Put(p.path, stripped)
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
		p.updaters = updatersOf(h.Object).below(&h.finder, kubeschema.Untyped, fieldpath.Of(p.path...)...)
	}
	if h.OldObject == nil {
		return
	}

	hasStoredRecord := annotationOf(h.Object.Get(p.path...)) == annotationOf(h.OldObject.Get(p.path...))
	hasLostRecord := p.record.Edits == nil && h.isEditOfStored()
	switch {
	case p.isTemplate() && (hasStoredRecord || hasLostRecord) && p.t.Same(p.object, p.oldObject):
		// The template is as it is stored. Neither a lost record nor another manifest is worth a restart.
		p.edits, p.manifests = p.oldRecord.Edits, p.oldManifests
	case !hasStoredRecord && h.isEditOfStored():
		// A patch can lose the record, or bring another, and still keep the stored edits. Only a
		// value that is there shows that, so nothing that a rule removed is put back on this account.
		p.edits = slices.Concat(slices.DeleteFunc(slices.Clone(p.oldRecord.Edits), Edit.removes), p.record.Edits)
	}
}

// manifestsIn returns the part of each of an object's manifests that tells what the user wants.
func (p *part) manifestsIn(ofObject manifests) manifests {
	var found manifests
	for _, manifest := range ofObject {
		holder := manifest.Get(p.path...)
		// One that has a record is a backup of a stored object, and has our edits as well as the user's values.
		isBackup := holder.Get(annotationPath...) != nil
		if !isBackup && (!p.isTemplate() || holder.Get("spec") != nil) {
			found = append(found, holder)
		}
	}
	return found
}

// within returns those of an object's edits that belong in this part's record.
func (p *part) within(edits []Edit) []Edit {
	var found []Edit
	for _, edit := range edits {
		if len(edit.Path) > len(p.path) && startsWith(edit.Path, p.path) && p.canRecord(edit.Path[len(p.path):]) {
			edit.Path = edit.Path[len(p.path):]
			found = append(found, edit)
		}
	}
	return found
}
