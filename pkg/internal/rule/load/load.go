// Package load finds rules in files, directories and presets.
package load

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/config/presets"
	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// NoPreset is the preset name that stands for no rule.
const NoPreset = "none"

// Rules reads and compiles files, directories and presets. Its error is
// Problems, with all that there are.
func Rules(paths, presetNames []string, catalog *kubeschema.Catalog) (*rule.Set, error) {
	var problems rule.Problems
	definitions, err := Gather(paths, presetNames)
	problems.Add(err)
	set, err := rule.CompileAll(definitions, catalog)
	if problems.Add(err); problems != nil {
		return nil, problems
	}
	return set, nil
}

// Gather reads files, directories and presets. Its error is Problems, and comes
// with the definitions that it could read.
func Gather(paths, presetNames []string) ([]rule.Definition, error) {
	var definitions []rule.Definition
	var problems rule.Problems
	read := func(file string, text []byte, err error) {
		if err == nil {
			var found []rule.Definition
			found, err = rule.Read(file, text)
			definitions = append(definitions, found...)
		}
		problems.Add(err)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(presetNames))) {
		if name != NoPreset {
			text, err := PresetText(name)
			read("preset "+name, text, err)
		}
	}
	files, err := textfile.Find(paths...)
	problems.Add(err)
	for _, file := range files {
		text, err := textfile.Read(file)
		read(file, text, err)
	}
	return definitions, problems.OrNil()
}

// PresetNames returns the names of the built-in rules, sorted.
func PresetNames() []string {
	names, _ := fs.Glob(presets.FS, "*.yaml") // Only a bad pattern can fail.
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// PresetText returns the file of a built-in rule.
func PresetText(name string) ([]byte, error) {
	if names := PresetNames(); !slices.Contains(names, name) {
		nearest, _ := kubeschema.Nearest(name, names)
		return nil, fmt.Errorf("unknown preset %q; did you mean %q? `kubegraft presets` lists them", name, nearest)
	}
	return presets.FS.ReadFile(name + ".yaml")
}
