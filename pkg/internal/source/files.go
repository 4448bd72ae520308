// Package source keeps the set of rules that should be running, from files and
// presets and from a cluster's Mutations.
package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/go-logr/logr"

	"github.com/kubegraft/kubegraft/pkg/internal/clusterschema"
	"github.com/kubegraft/kubegraft/pkg/internal/filewatch"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// Files holds the last good rules of some files, directories and presets.
type Files struct {
	paths, presets []string
	catalog        *schema.Catalog
	// cluster is nil for a server that stands alone.
	cluster *clusterschema.Reader
	watcher *filewatch.Watcher

	good     atomic.Pointer[fileRules]
	problems atomic.Int64
}

type fileRules struct {
	set *rule.Set
	// filled are the files that were not empty.
	filled map[string]bool
}

// OpenFiles loads the rules. With no cluster, it refuses any that needs a namespace's labels.
func OpenFiles(ctx context.Context, paths, presets []string, catalog *schema.Catalog, cluster *clusterschema.Reader) (*Files, error) {
	f := &Files{paths: paths, presets: presets, catalog: catalog, cluster: cluster}
	f.watcher = filewatch.New(f.list)
	rules, err := f.load(ctx)
	f.good.Store(rules)
	return f, err
}

// Set returns the last good rules.
func (f *Files) Set() *rule.Set { return f.good.Load().set }

// Errors returns how many problems the files have as they now stand.
func (f *Files) Errors() int64 { return f.problems.Load() }

// Watch loads the files again whenever they change, until ctx ends.
func (f *Files) Watch(ctx context.Context, log logr.Logger, changed func()) {
	if len(f.paths) == 0 {
		return
	}
	f.watcher.Run(ctx, func() {
		rules, err := f.load(ctx)
		if f.watcher.Disturbed() {
			return
		}
		if err != nil {
			problems, _ := errors.AsType[rule.Problems](err)
			f.problems.Store(int64(max(len(problems), 1)))
			log.Error(err, "Kept the last good rules")
			return
		}
		f.good.Store(rules)
		f.problems.Store(0)
		changed()
	})
}

func (f *Files) list() []string {
	files, _ := yamldoc.Files(f.paths...) // Loading meets the same error, and reports it.
	return files
}

func (f *Files) load(ctx context.Context) (*fileRules, error) {
	filled, err := f.filledFiles()
	if err != nil {
		return nil, err
	}
	set, err := f.compile(ctx)
	if err != nil {
		return nil, err
	}
	if problems := needingNamespaces(set); problems != nil && f.cluster == nil {
		return nil, problems
	}
	return &fileRules{set: set, filled: filled}, nil
}

// compile gives rules that do not fit the built-in schema a second chance with the
// cluster's, which may have a field or a value that is newer than this program.
func (f *Files) compile(ctx context.Context) (*rule.Set, error) {
	set, err := rule.Load(f.paths, f.presets, f.catalog)
	if err == nil || f.cluster == nil {
		return set, err
	}
	definitions, _ := rule.Gather(f.paths, f.presets) // Loading meets the same error, and reports it.
	server, schemaErr := f.cluster.Read(ctx, rule.KindsOf(definitions))
	set, err = rule.Load(f.paths, f.presets, schema.NewClusterCatalog(server))
	if err != nil {
		return nil, errors.Join(err, schemaErr)
	}
	return set, nil
}

// filledFiles refuses a file that has lost all its text, which is how a file
// looks between being opened for writing and being written.
func (f *Files) filledFiles() (map[string]bool, error) {
	filled, last := map[string]bool{}, f.good.Load()
	for _, file := range f.list() {
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		filled[file] = info.Size() > 0
		if !filled[file] && last != nil && last.filled[file] {
			return nil, fmt.Errorf("%s: the file has been emptied; to drop its rules, delete it or leave a comment in it", file)
		}
	}
	return filled, nil
}

func needingNamespaces(set *rule.Set) (problems rule.Problems) {
	for _, r := range set.Rules() {
		if !r.NeedsNamespace() {
			continue
		}
		at, cause := jsontree.Pointer{"spec"}, "reading namespaceObject"
		if r.Match.NamespaceSelector != nil {
			at, cause = jsontree.Pointer{"spec", "match", "namespaceSelector"}, "selecting by a namespace's labels"
		}
		problems = append(problems, r.Definition.Problem(at, cause+" needs --cluster"))
	}
	return problems
}
