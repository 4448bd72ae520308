package offline

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/sets"
	kubejson "sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// fileObjects are the objects that rules can read, by a lookup or as their namespace.
type fileObjects struct {
	catalog *kubeschema.Catalog
	// defaultNamespace is that of objects that name none. It is never empty.
	defaultNamespace string
	// given has the objects of the files that were named for the purpose. An earlier index wins.
	given []objectIndex

	inputFiles []*yamledit.File
	// inputs has the objects of inputFiles as they were typed, but only those of inputKinds.
	// Finding them means parsing every input again, so a kind is added only once it is needed.
	inputs     objectIndex
	inputKinds sets.Set[kubeschema.GroupKind]

	notes Notes
	// lookedUp has the objects of which notes has been told whatever there is to tell.
	lookedUp sets.Set[objectID]
}

// learnLookups reads the inputs of the kinds that rules look up. If that were left
// to the first lookup, parsing a long input would use up that rule's time.
func (o *fileObjects) learnLookups(rules *rule.Set) error {
	var kinds []kubeschema.GroupKind
	for _, r := range rules.Rules() {
		for _, lookup := range r.Lookups {
			kinds = append(kinds, lookup.Kind.GroupKind)
		}
	}
	return o.learnInputs(kinds...)
}

// learnInputs adds the inputs of some kinds, unless it has done so before.
func (o *fileObjects) learnInputs(kinds ...kubeschema.GroupKind) error {
	if o.inputKinds.HasAll(kinds...) {
		return nil
	}
	missing := sets.New(kinds...).Difference(o.inputKinds)
	// Slips, and documents that are not objects, are reported when the rules run on them.
	ignoreSlips := func(yamlread.Document) {}
	for object, err := range objectsIn(o.inputFiles, ignoreSlips) {
		if err != nil {
			return err
		}
		gvk, err := kubeschema.KindOf(object.Value)
		if err != nil || !missing.Has(gvk.GroupKind()) {
			continue
		}
		known, err := o.describe(object, gvk)
		if err != nil {
			return err
		}
		o.inputs.add(known)
	}
	o.inputKinds.Insert(kinds...)
	return nil
}

// find returns the object that counts, or nil. It sees only those inputs that have been learnt.
func (o *fileObjects) find(id objectID) *knownObject {
	for _, index := range o.given {
		if object := index.find(id); object != nil {
			return object
		}
	}
	return o.inputs.find(id)
}

// Get implements engine.Objects. Its errors go to the person who wrote the files and to no log, so they name the object.
func (o *fileObjects) Get(_ context.Context, key engine.ObjectKey) ([]byte, error) {
	id := objectID{kind: key.Kind.GroupKind(), namespace: key.Namespace, name: key.Name}
	if err := o.learnInputs(id.kind); err != nil {
		return nil, err
	}
	object := o.find(id)
	o.noteLookup(id, object)
	if object == nil {
		return nil, nil
	}
	if err := object.checkUnrivalled(); err != nil {
		return nil, err
	}
	if kind := o.catalog.Kind(id.kind); kind.Builtin && !object.isChecked {
		// The versions of a built-in kind have different fields, and only an API server can convert them.
		if object.version != key.Kind.Version {
			return nil, fmt.Errorf("%s has the version %s; give it with apiVersion %s, which is what rules read",
				object.place, object.version, key.Kind.GroupVersion())
		}
		if err := o.check(object, kind.Version(object.version)); err != nil {
			return nil, err
		}
	}
	return object.text, nil
}

// check refuses an object that no API server would store, such as a ConfigMap with a
// number among its data. A rule would otherwise give a result that it gives in no cluster.
func (o *fileObjects) check(object *knownObject, version kubeschema.Version) error {
	unknownFields, err := kubejson.UnmarshalStrict(object.text, reflect.New(version.Go).Interface())
	if err != nil {
		return fmt.Errorf("%s is not valid: %w", object.place, err)
	}
	for _, unknown := range unknownFields {
		o.notes.Warning(object.place, unknown.Error())
	}
	object.isChecked = true
	return nil
}

// noteLookup tells, once for each object, of a result that may come as a surprise.
func (o *fileObjects) noteLookup(id objectID, found *knownObject) {
	if o.lookedUp.Has(id) {
		return
	}
	o.lookedUp.Insert(id)
	if found == nil {
		o.notes.AbsentObject(id.String())
		return
	}
	if input := o.inputs.find(id); input != nil && !input.equals(found) {
		o.notes.Warning(input.place, "lookups do not find this object, but the different one at "+found.place)
	}
}
