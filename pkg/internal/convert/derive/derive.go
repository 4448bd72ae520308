// Package derive makes a rule from a manifest before and after an edit, and proves it by running it.
package derive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Options say how the rules are written.
type Options struct {
	Catalog *kubeschema.Catalog
	// Name is a valid name for the rule, or the start of each if there are several. If it is empty, they are named after their objects.
	Name string
	// Templates keeps a rule that overwrites in a pod template on its workload. Lint warns of such a rule.
	Templates bool
}

// Result is what two files come to.
type Result struct {
	// YAML has the rules. It is nil if the files have the same objects.
	YAML []byte
	// Notes are lines that a person should read, also if there is a Refusal.
	Notes []string
}

// Refusal is a difference that no rule can make.
type Refusal struct {
	File   string
	Line   int
	Object string
	// Path is empty if the reason is about the whole object.
	Path fieldpath.Path
	// Reason ends with what to do, where that is not plain. It quotes no value of a Secret.
	Reason string
	// HeldBy is the guard that would hold the edit back, or "".
	HeldBy engine.Guard
}

func (r *Refusal) Error() string {
	if len(r.Path) == 0 {
		return fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, r.Object, r.Reason)
	}
	return fmt.Sprintf("%s:%d: %s: %s: %s", r.File, r.Line, r.Object, r.Path, r.Reason)
}

const (
	// mostChanged is the most objects that get rules. Each may need its own, and lint compares every rule with every other.
	mostChanged = 100
	// mostEdits is for one object. Each path that a rule removes copies its map, so the proof takes quadratic time.
	mostEdits = 1000
)

// Rules returns those that turn each object of one file into its counterpart in another. Its
// error is a *Refusal if both files can be read, and no rule can do that.
func Rules(ctx context.Context, before, after File, options Options) (Result, error) {
	var result Result
	pairs, err := result.read(options.Catalog, before, after)
	if err != nil {
		return result, err
	}
	for _, p := range pairs {
		if err := p.findEdits(ctx); err != nil {
			return result, err
		}
	}
	changed := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return p.edits == nil })
	if len(changed) == 0 {
		return result, nil
	}
	if len(changed) > mostChanged {
		return result, fmt.Errorf("%d objects differ, and the most is %d; give one of each sort of edit", len(changed), mostChanged)
	}

	// A rule for all the objects of a kind is shorter. But one for Pods may also reach those of a workload in the files.
	result.YAML, err = writeAndProve(ctx, pairs, options, false)
	if err != nil && len(pairs) > 1 {
		result.YAML, err = writeAndProve(ctx, pairs, options, true)
	}
	if err == nil && slices.ContainsFunc(changed, (*pair).writesSecret) {
		result.Notes = append(result.Notes, "note: the rule has a Secret's values in it, for all to see who may read Mutations")
	}
	return result, err
}

func (r *Result) read(catalog *kubeschema.Catalog, beforeFile, afterFile File) ([]*pair, error) {
	before, beforeWarnings, err := objectsIn(beforeFile)
	if err != nil {
		return nil, err
	}
	after, afterWarnings, err := objectsIn(afterFile)
	if err != nil {
		return nil, err
	}
	for _, warning := range slices.Concat(beforeWarnings, afterWarnings) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s:%d: warning: %s", warning.File, warning.Line, warning.Cause))
	}
	after, err = counterparts(before, after)
	if err != nil {
		return nil, err
	}
	pairs := make([]*pair, len(before))
	for i := range pairs {
		if pairs[i], err = newPair(catalog, before[i], after[i]); err != nil {
			return nil, err
		}
		var guessed []string
		for _, path := range pairs[i].guessed {
			guessed = append(guessed, path.String())
		}
		if guessed != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("note: %s: passed over as the cluster's own choice: %s", after[i].ObjectName(), strings.Join(guessed, ", ")))
		}
	}
	return pairs, nil
}

func (p *pair) findEdits(ctx context.Context) error {
	edits, obstacle := compare(p.kind, p.version, p.before, p.after)
	if edits == nil && obstacle == nil {
		return nil
	}
	if err := p.checkAfter(ctx); err != nil {
		return err
	}
	if obstacle != nil {
		return p.refuse(obstacle.path, obstacle.reason)
	}
	if len(edits) > mostEdits {
		return p.refuse(nil, fmt.Sprintf("it has %d edits, and the most is %d; give fewer at a time", len(edits), mostEdits))
	}
	p.edits = edits
	return nil
}

func (p *pair) writesSecret() bool {
	return slices.ContainsFunc(p.edits, func(e edit) bool { return e.verb != removes && kubeschema.IsConfidential(p.kind.GroupKind, e.path()) })
}

// writeAndProve gives each object rules of its own if byName is set, and otherwise only where those of a kind differ in their edits.
func writeAndProve(ctx context.Context, pairs []*pair, options Options, byName bool) ([]byte, error) {
	w := newWriter(options, groupsOf(pairs, byName))
	rules, err := w.writeAll()
	if err != nil {
		return nil, err
	}
	for _, p := range pairs {
		if err := p.prove(ctx, rules, w.hasMoved); err != nil {
			return nil, err
		}
	}
	return w.text, nil
}
