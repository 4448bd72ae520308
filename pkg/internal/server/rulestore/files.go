// Package rulestore keeps the set of rules that should be running, from files and
// presets and from a cluster's Mutations.
package rulestore

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/pkg/internal/server/filewatch"
)

// Files follows the text of some rule files, directories and presets.
type Files struct {
	paths, presets []string
	watcher        *filewatch.Watcher
	latest         atomic.Pointer[fileContents]
}

// fileContents is one reading of the files, not yet compiled.
type fileContents struct {
	definitions []rule.Definition
	problems    rule.Problems
	// damaged are the files and directories that may hold more rules than could be read or named.
	damaged []string
	empty   sets.Set[string]
}

// OpenFiles reads the files. Whatever is wrong with them is reported when they are compiled.
func OpenFiles(paths, presets []string) *Files {
	f := &Files{paths: paths, presets: presets}
	f.watcher = filewatch.New(f.watched)
	f.latest.Store(f.read())
	return f
}

// watched includes what cannot be reached, so that its coming or going counts as a change.
func (f *Files) watched() []string {
	var paths []string
	for _, entry := range textfile.Entries(f.paths...) {
		paths = append(paths, entry.Path)
	}
	return paths
}

// Watch reads the files again whenever they change, until ctx ends.
func (f *Files) Watch(ctx context.Context, _ logr.Logger, changed func()) {
	if len(f.paths) == 0 {
		return
	}
	f.watcher.Run(ctx, func() {
		contents := f.read()
		if f.watcher.Disturbed() {
			return
		}
		f.latest.Store(contents)
		changed()
	})
}

func (f *Files) read() *fileContents {
	contents := &fileContents{empty: sets.New[string]()}
	presets, err := load.Gather(nil, f.presets)
	contents.definitions = presets
	contents.problems.Add(err)

	for _, entry := range textfile.Entries(f.paths...) {
		if entry.Err != nil {
			contents.addDamage(entry.Path, entry.Err)
		} else {
			contents.addFile(entry.Path)
		}
	}
	return contents
}

func (c *fileContents) addFile(file string) {
	text, err := textfile.Read(file)
	if err != nil {
		c.addDamage(file, err)
		return
	}
	if len(text) == 0 {
		c.empty.Insert(file)
		return
	}
	definitions, err := rule.Read(file, text)
	c.definitions = append(c.definitions, definitions...)
	if err != nil {
		c.addDamage(file, err)
	}
	// Compiling reports a rule that has no name.
	if slices.ContainsFunc(definitions, func(d rule.Definition) bool { return d.Name() == "" }) {
		c.damaged = append(c.damaged, file)
	}
}

func (c *fileContents) addDamage(path string, err error) {
	c.damaged = append(c.damaged, path)
	c.problems.Add(err)
}

// isDamaged reports whether a file, or a directory above it, could not be read in full.
func (c *fileContents) isDamaged(file string) bool {
	return slices.ContainsFunc(c.damaged, func(path string) bool {
		relative, err := filepath.Rel(path, file)
		return err == nil && filepath.IsLocal(relative)
	})
}
