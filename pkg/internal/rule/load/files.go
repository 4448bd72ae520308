package load

import (
	"path/filepath"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Files is one reading of some rule files, directories and presets, not yet compiled.
type Files struct {
	// Definitions are the rules that could be read, those of the presets first.
	Definitions []rule.Definition
	// Problems say what could not be read.
	Problems rule.Problems

	// damaged are the files and directories that may hold more rules than could be read or named.
	damaged []string
	empty   []string
}

// Read reads all that it can. A problem in one file or document does not hide the rules in the others.
func Read(paths, presetNames []string) *Files {
	f := &Files{}
	distinctPresets := slices.Compact(slices.Sorted(slices.Values(presetNames)))
	for _, name := range distinctPresets {
		if name != NoPreset {
			f.addPreset(name)
		}
	}
	for _, entry := range textfile.Entries(paths...) {
		if entry.Err != nil {
			f.addDamage(entry.Path, entry.Err)
		} else {
			f.addFile(entry.Path)
		}
	}
	return f
}

func (f *Files) addPreset(name string) {
	text, err := PresetText(name)
	if err != nil {
		f.Problems.Add(err)
		return
	}
	f.addText("preset "+name, text)
}

func (f *Files) addFile(file string) {
	text, err := textfile.Read(file)
	if err != nil {
		f.addDamage(file, err)
		return
	}
	if len(text) == 0 {
		f.empty = append(f.empty, file)
		return
	}
	f.addText(file, text)
}

func (f *Files) addText(file string, text []byte) {
	definitions, err := rule.Read(file, text)
	f.Definitions = append(f.Definitions, definitions...)
	if err != nil {
		f.addDamage(file, err)
	}
	// A rule with no name may be any rule that the file had before. It is not added
	// to the problems here, because compiling reports it.
	if slices.ContainsFunc(definitions, func(d rule.Definition) bool { return d.Name() == "" }) {
		f.damaged = append(f.damaged, file)
	}
}

func (f *Files) addDamage(path string, err error) {
	f.damaged = append(f.damaged, path)
	f.Problems.Add(err)
}

// IsEmpty reports whether a file was read, and had no bytes at all.
func (f *Files) IsEmpty(file string) bool { return slices.Contains(f.empty, file) }

// IsDamaged reports whether a file, or a directory above it, could not be read in full.
func (f *Files) IsDamaged(file string) bool {
	return slices.ContainsFunc(f.damaged, func(path string) bool {
		relative, err := filepath.Rel(path, file)
		return err == nil && filepath.IsLocal(relative)
	})
}
