package derive

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// File is one of the two that are compared.
type File struct {
	Name string
	Data []byte
}

// objectsIn returns those of a file, with Lists unwrapped, and the warnings about how they were typed.
func objectsIn(file File) (objects []yamlread.Document, warnings []*yamlread.Error, err error) {
	for document, err := range yamlread.Manifests(file.Name, file.Data) {
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, document.Warnings...)
		for _, object := range yamlread.Objects(document) {
			if _, err := kubeschema.KindOf(object.Value); err != nil {
				return nil, nil, fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
			}
			objects = append(objects, object)
		}
	}
	if len(objects) == 0 {
		return nil, nil, fmt.Errorf("%s has no object", file.Name)
	}
	return objects, warnings, nil
}

// objectName leaves out the namespace, which only one of the files may give.
type objectName struct {
	kind kubeschema.GroupKind
	name string
}

func nameOf(object yamlread.Document) objectName {
	gvk, _ := kubeschema.KindOf(object.Value) // objectsIn has checked it.
	return objectName{gvk.GroupKind(), kubeschema.Name(object.Value)}
}

func namespaceOf(object yamlread.Document) string { return object.Value.Get(namespaceKeys...).Text() }

// byName refuses a file that has an object twice.
func byName(objects []yamlread.Document) (map[objectName][]yamlread.Document, error) {
	index := map[objectName][]yamlread.Document{}
	lines := map[objectName]map[string]int{}
	for _, object := range objects {
		name := nameOf(object)
		if line, isRepeat := lines[name][namespaceOf(object)]; isRepeat {
			return nil, fmt.Errorf("%s is also at line %d, so it is not clear which to compare", object.Locate(), line)
		}
		if lines[name] == nil {
			lines[name] = map[string]int{}
		}
		lines[name][namespaceOf(object)] = object.Line
		index[name] = append(index[name], object)
	}
	return index, nil
}

// counterparts returns, for each object of the first file, the same one in the second.
func counterparts(before, after []yamlread.Document) ([]yamlread.Document, error) {
	if len(before) == 1 && len(after) == 1 {
		return after, nil // If they are not the same object, it is of more use to hear which field differs.
	}
	earlier, err := byName(before)
	if err != nil {
		return nil, err
	}
	later, err := byName(after)
	if err != nil {
		return nil, err
	}
	find := func(object yamlread.Document, among map[objectName][]yamlread.Document) (yamlread.Document, bool) {
		name := nameOf(object)
		isOnlyOne := len(earlier[name]) == 1 && len(later[name]) == 1
		i := slices.IndexFunc(among[name], func(other yamlread.Document) bool {
			return namespaceOf(other) == namespaceOf(object) || isOnlyOne && (namespaceOf(other) == "" || namespaceOf(object) == "")
		})
		if i < 0 {
			return yamlread.Document{}, false
		}
		return among[name][i], true
	}

	for _, object := range after {
		if _, found := find(object, earlier); !found {
			return nil, alone(object, before[0].File, "create")
		}
	}
	paired := make([]yamlread.Document, len(before))
	for i, object := range before {
		var found bool
		if paired[i], found = find(object, later); !found {
			return nil, alone(object, after[0].File, "delete")
		}
	}
	return paired, nil
}

func alone(object yamlread.Document, otherFile, verb string) *Refusal {
	reason := fmt.Sprintf("it is not in %s, and a rule cannot %s an object; give both files the same objects", otherFile, verb)
	return &Refusal{File: object.File, Line: object.Line, Object: object.ObjectName(), Reason: reason}
}
