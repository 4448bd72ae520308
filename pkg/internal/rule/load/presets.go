package load

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/config/presets"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// NoPreset is the preset name that stands for no rule.
const NoPreset = "none"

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
	names := PresetNames()
	if !slices.Contains(names, name) {
		nearest, _ := kubeschema.Nearest(name, names)
		return nil, fmt.Errorf("unknown preset %q; did you mean %q? `kubegraft presets` lists them", name, nearest)
	}
	return presets.FS.ReadFile(name + ".yaml")
}
