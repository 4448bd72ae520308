package record

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Write is one CREATE or UPDATE, as the API server sent it.
type Write struct {
	// Kinds has the object's kind once for each place where it may keep a pod template.
	Kinds   []*kubeschema.Kind
	Version string
	Object  *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
}

// History is what the records in a Write say of its past. Use it in this order: TakeOut gives the object
// for the rules to run on, Baseline the one that the guards fall back on, and Note records the result.
type History struct {
	Write
	// Bare and OldBare are Object and OldObject without their records. Rules and guards never see those.
	Bare, OldBare *jsontree.Node

	// parts has the templates, and then the rest of the object.
	parts       []*part
	own, oldOwn *jsontree.Node
	undone      []Undone
	finder      finder

	// These are read when they are first needed, and serve every part. The first two are what has
	// been applied to Object and to OldObject. oldSent has what was written by other means too.
	applied, oldApplied, oldSent func() manifests
}

// Undone is an earlier edit that has been taken out. Its path starts at the top of the object.
type Undone struct {
	Edit
	InTemplate bool
}

// Read never fails. A record that cannot be read is ignored, and its edits count as the user's own.
func Read(write Write) *History {
	h := &History{Write: write, Bare: write.Object, OldBare: write.OldObject}
	const apply, update = metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate
	h.applied = sync.OnceValue(func() manifests { return manifestsOf(write.Object, apply) })
	h.oldApplied = sync.OnceValue(func() manifests { return manifestsOf(write.OldObject, apply) })
	h.oldSent = sync.OnceValue(func() manifests { return manifestsOf(write.OldObject, apply, update) })

	for _, kind := range write.Kinds {
		isKnown := slices.ContainsFunc(h.parts, func(p *part) bool { return slices.Equal(p.path, kind.PodPath) })
		if len(kind.PodPath) > 0 && kind.Pod(write.Object) != nil && !isKnown {
			h.addPart(kind, kind.PodPath)
		}
	}
	h.addPart(write.Kinds[0], nil)

	for _, p := range h.parts {
		p.readRecords()
		h.Bare, h.OldBare = p.strip(h.Bare), p.strip(h.OldBare)
	}
	h.oldOwn = h.OldBare
	for _, p := range h.parts {
		p.object, p.oldObject = h.Bare.Get(p.path...), h.OldBare.Get(p.path...)
		p.chooseEdits()
		if p.oldRecord.Edits != nil {
			oldOwn, _ := p.undoer(p.oldManifests).undo(h.oldOwn.Get(p.path...), p.oldRecord.Edits)
			h.oldOwn = h.oldOwn.Put(p.path, oldOwn)
		}
	}
	h.own = h.Bare
	for _, p := range h.parts {
		var undone []Undone
		h.own, undone = p.takeOut(h.own, p.edits)
		h.undone = append(h.undone, undone...)
		p.isAccurate = p.isAccurate && len(undone) == len(p.record.Edits)
	}
	return h
}

func (h *History) addPart(kind *kubeschema.Kind, path []string) {
	h.parts = append(h.parts, &part{history: h, kind: kind, path: path, t: kind.Version(h.Version).Type.Child(path...)})
}

func (h *History) rest() *part { return h.parts[len(h.parts)-1] }

// isEditOfStored tells a patch, or an object that was read and sent back, from a manifest
// that replaces the object. The API server fills in a missing UID only after admission.
func (h *History) isEditOfStored() bool {
	return h.OldObject != nil && h.Object.Get("metadata", "uid").Text() == h.OldObject.Get("metadata", "uid").Text()
}

// IsFromTemplate reports whether the object is a Pod whose record may have come from its pod template.
func (h *History) IsFromTemplate() bool {
	pod := h.rest()
	return pod.kind.GroupKind == kubeschema.PodKind && (pod.recordKind == templateKind || kubeschema.Controller(h.Object) != nil)
}

// Start is the object for the rules to run on.
type Start struct {
	Object *jsontree.Node
	// Undone are the edits that were taken out of Bare to make it.
	Undone    []Undone
	Additions Additions
}

// TakeOut returns the user's own object, but for the earlier edits that are to stay.
func (h *History) TakeOut(stays func(Undone) bool) Start {
	start := Start{Object: h.own, Undone: h.undone}
	if slices.ContainsFunc(h.undone, stays) {
		start = Start{Object: h.Bare}
		for _, p := range h.parts {
			var undone []Undone
			start.Object, undone = p.takeOutSome(start.Object, stays)
			start.Undone = append(start.Undone, undone...)
		}
	}
	for _, p := range h.parts {
		if p.isTemplate() || p.kind.GroupKind == kubeschema.PodKind {
			pod, additions := p.setAside(start.Object.Get(p.path...))
			start.Object = start.Object.Put(p.path, pod)
			start.Additions = append(start.Additions, additions...)
		}
	}
	return start
}

// Replaced returns the stored edits that the request lacks because it replaces the object with a manifest.
func (h *History) Replaced() []Undone {
	var replaced []Undone
	for _, p := range h.parts {
		if h.isEditOfStored() || p.annotationIn(h.Object) != nil {
			continue
		}
		for _, edit := range p.oldRecord.Edits {
			replaced = append(replaced, p.fromTop(edit))
		}
	}
	return replaced
}

// takeOut returns an object without some of this part's edits, and those of them that it had.
func (p *part) takeOut(object *jsontree.Node, edits []Edit) (*jsontree.Node, []Undone) {
	own, found := p.undoer(p.manifests).undo(object.Get(p.path...), edits)
	var undone []Undone
	for _, edit := range found {
		undone = append(undone, p.fromTop(edit))
	}
	return object.Put(p.path, own), undone
}

// takeOutSome is takeOut for all the part's edits but those that are to stay.
func (p *part) takeOutSome(object *jsontree.Node, stays func(Undone) bool) (*jsontree.Node, []Undone) {
	var going, staying []Edit
	for _, edit := range p.edits {
		switch {
		case !stays(p.fromTop(edit)):
			going = append(going, edit)
		case !edit.removes():
			staying = append(staying, edit)
		}
	}
	object, undone := p.takeOut(object, going)
	u := p.undoer(nil)
	u.onlyRivals = true
	withoutClashes, _ := u.undo(object.Get(p.path...), staying)
	return object.Put(p.path, withoutClashes), undone
}

func (p *part) fromTop(edit Edit) Undone {
	edit.Path = fieldpath.Of(p.path...).Join(edit.Path...)
	return Undone{Edit: edit, InTemplate: p.isTemplate()}
}

// Get returns the value at the path of an edit, or nil.
func (h *History) Get(object *jsontree.Node, edit Undone) *jsontree.Node {
	_, value := h.finder.get(h.rest().t, object, edit.Path)
	return value
}
