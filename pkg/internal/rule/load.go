package rule

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/config/presets"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// NoPreset is the preset name that stands for no rule.
const NoPreset = "none"

// MaxFileSize is the most bytes that a rule file may have.
const MaxFileSize = 8 << 20

// Load reads and compiles files, directories and presets. Its error is
// Problems, with all that there are.
func Load(paths, presetNames []string, catalog *schema.Catalog) (*Set, error) {
	var problems Problems
	definitions, err := Gather(paths, presetNames)
	problems.add(err)
	set, err := CompileAll(definitions, catalog)
	if problems.add(err); problems != nil {
		return nil, problems
	}
	return set, nil
}

// CompileAll compiles rules into a Set. Its error is Problems, with all that there are.
func CompileAll(definitions []Definition, catalog *schema.Catalog) (*Set, error) {
	var problems Problems
	rules := make([]*Rule, len(definitions))
	for i, d := range definitions {
		var err error
		rules[i], err = Compile(d, catalog)
		problems.add(err)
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
		problems.add(err)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(presetNames))) {
		if name != NoPreset {
			text, err := PresetText(name)
			read("preset "+name, text, err)
		}
	}
	files, err := yamldoc.Files(paths...)
	problems.add(err)
	for _, file := range files {
		text, err := yamldoc.ReadFile(file)
		read(file, text, err)
	}
	return definitions, problems.orNil()
}

// Read returns the rules in the text of a file.
func Read(file string, text []byte) ([]Definition, error) {
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s: a rule file may have at most %d MiB", file, MaxFileSize>>20)
	}
	documents, err := yamldoc.Read(file, text)
	var definitions []Definition
	for _, document := range documents {
		for _, object := range yamldoc.Objects(document) {
			definitions = append(definitions, FromDocument(object))
		}
	}
	return definitions, err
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
		nearest, _ := schema.Nearest(name, names)
		return nil, fmt.Errorf("unknown preset %q; did you mean %q? `kubegraft presets` lists them", name, nearest)
	}
	return presets.FS.ReadFile(name + ".yaml")
}
