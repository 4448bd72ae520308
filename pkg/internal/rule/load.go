package rule

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/config/presets"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// NoPreset is the preset name that stands for no rule.
const NoPreset = "none"

// Load reads and compiles files, directories and presets. Its error is
// Problems, with all that there are.
func Load(paths, presetNames []string, catalog *kubeschema.Catalog) (*Set, error) {
	var problems Problems
	definitions, err := Gather(paths, presetNames)
	problems.Add(err)
	set, err := CompileAll(definitions, catalog)
	if problems.Add(err); problems != nil {
		return nil, problems
	}
	return set, nil
}

// CompileAll compiles rules into a Set. Its error is Problems, with all that there are.
func CompileAll(definitions []Definition, catalog *kubeschema.Catalog) (*Set, error) {
	var problems Problems
	rules := make([]*Rule, len(definitions))
	for i, d := range definitions {
		var err error
		rules[i], err = Compile(d, catalog)
		problems.Add(err)
	}
	if problems != nil {
		return nil, append(problems, duplicates(definitions)...)
	}
	return NewSet(rules...)
}

// Gather reads files, directories and presets. Its error is Problems, and comes
// with the definitions that it could read.
func Gather(paths, presetNames []string) ([]Definition, error) {
	var definitions []Definition
	var problems Problems
	read := func(file string, text []byte, err error) {
		if err == nil {
			var found []Definition
			found, err = Read(file, text)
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
	files, err := yamlread.Files(paths...)
	problems.Add(err)
	for _, file := range files {
		text, err := yamlread.ReadFile(file)
		read(file, text, err)
	}
	return definitions, problems.orNil()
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
