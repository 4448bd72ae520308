//go:build !unit

package oracle_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// leastPercent is how many of the cases must be of each sort, so that the test cannot pass on ones that prove nothing.
var leastPercent = map[string]int{
	"creates": 40, "updates": 20, "applied": 30, "stood back": 5, "failed": 8, "refused at load": 5, "held by a guard": 3,
}

// fewestJudged is the shortest run whose mixture of cases is not left to luck.
const fewestJudged = 1000

// report gathers what the workers find.
type report struct {
	mutex  sync.Mutex
	cases  int
	counts map[string]int
	// groups has the faults by their message, less the parts of that which vary.
	groups map[string]*faultGroup
}

type faultGroup struct {
	seeds []int
	// example is the shortest description of any of them.
	example string
}

func newReport() *report {
	return &report{counts: map[string]int{}, groups: map[string]*faultGroup{}}
}

var (
	particulars = regexp.MustCompile(`"(\\.|[^"\\])*"|\[[^\]]*\]|\d+`)
	// preamble is the part of a refusal that names the object, and the way to its pod.
	preamble = regexp.MustCompile(`^.* is invalid: |(spec\.jobTemplate\.)?(spec\.)?template\.`)
)

func (r *report) add(t *trial) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cases++
	for _, sort := range t.sorts() {
		r.counts[sort]++
	}
	for _, f := range t.faults {
		key := fmt.Sprintf("%s: %.100s", f.claim, particulars.ReplaceAllString(preamble.ReplaceAllString(f.message, ""), ""))
		if r.groups[key] == nil {
			r.groups[key] = &faultGroup{}
		}
		group, example := r.groups[key], t.describe(f)
		group.seeds = append(group.seeds, t.seed)
		if group.example == "" || len(example) < len(group.example) {
			group.example = example
		}
	}
}

// sorts names each sort of case that a trial is of.
func (t *trial) sorts() []string {
	is := map[string]bool{
		"creates": t.write.stored == nil, "updates": t.write.stored != nil,
		"applied": t.result.Patch != nil, "refused at load": t.refusedAtLoad,
	}
	for _, trace := range t.result.Trace {
		is["failed"] = is["failed"] || trace.Outcome == engine.Failed
		is["stood back"] = is["stood back"] || len(trace.StoodBack) > 0
		is["held by a guard"] = is["held by a guard"] || len(trace.Held) > 0
	}
	for _, found := range t.harms {
		is["spared "+string(found)] = true
	}
	maps.DeleteFunc(is, func(_ string, holds bool) bool { return !holds })
	return slices.Collect(maps.Keys(is))
}

func (t *trial) describe(f fault) string {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d: %s: %.600s\n", t.seed, f.claim, f.message)
	for _, m := range t.rules {
		fmt.Fprintf(&text, "%s: %s\n", m.name, m.spec(t.write.kind))
	}
	sent := withoutBookkeeping(t.sent)
	fmt.Fprintf(&text, "object: %s\n", sent.JSON())
	if t.stored != nil {
		fmt.Fprintf(&text, "patch to the stored object: %s\n", patchBetween(sent, withoutBookkeeping(t.stored)))
	}
	if t.kept != nil && t.kept != f.edited {
		fmt.Fprintf(&text, "engine's patch: %s\n", patchBetween(t.sent, t.kept))
	}
	fmt.Fprintf(&text, "patch in question: %s", patchBetween(t.sent, f.edited))
	return text.String()
}

func withoutBookkeeping(object *jsontree.Node) *jsontree.Node {
	for _, field := range []string{"managedFields", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp"} {
		object = object.Put([]string{"metadata", field}, nil)
	}
	return object
}

func patchBetween(before, after *jsontree.Node) []byte {
	return jsontree.EncodePatch(jsontree.Diff(before, after))
}

func (r *report) check(t *testing.T) {
	t.Helper()
	groups := slices.SortedFunc(maps.Values(r.groups), func(a, b *faultGroup) int { return cmp.Compare(len(b.seeds), len(a.seeds)) })
	for _, group := range groups {
		slices.Sort(group.seeds)
		t.Errorf("%d like this, from seed %d:\n%s", len(group.seeds), group.seeds[0], group.example)
	}
	t.Logf("%6d cases", r.cases)
	for _, sort := range slices.Sorted(maps.Keys(r.counts)) {
		t.Logf("%6d %s", r.counts[sort], sort)
	}
	if r.cases != *seeds {
		t.Errorf("%d of the %d cases ran", r.cases, *seeds)
	}
	for sort, percent := range leastPercent {
		if r.cases >= fewestJudged && r.counts[sort]*100 < r.cases*percent {
			t.Errorf("too few cases of the sort %q: %d of %d, want %d%%", sort, r.counts[sort], r.cases, percent)
		}
	}
}
