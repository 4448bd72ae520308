// Package rerun finds rules that give another result in passes than when they run once.
//
// The tools that rules are imported from run a policy once, and the engine runs rules until
// the object settles. Whether the two agree cannot be told from the text: one expression that
// reads what it writes adds a prefix in every pass, and the next has the same result each time.
// So this package makes up objects that suit the rules, and has the engine run on them.
package rerun

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Finding is what a second pass did to the result of the first, on some object.
type Finding struct {
	engine.LaterPass
	// Object is that object, as JSON.
	Object []byte
}

// String says what goes wrong, as a clause that has the rule for its subject.
func (f *Finding) String() string {
	switch {
	case f.Failure != "":
		return fmt.Sprintf("fails when it runs again on its own result (%s)", f.Failure)
	case f.NeverSettles:
		return fmt.Sprintf("changes %s again each time that it runs", f.Path)
	default:
		return fmt.Sprintf("changes %s only when it runs a second time", f.Path)
	}
}

// The more steps there are, the more ways they have to meet, and the more trials it takes to try those.
const (
	trialsPerStep = 48
	mostTrials    = 768
	// fewestTrials is for each kind, however many share the trials. Most rules treat their kinds alike.
	fewestTrials = 16
)

// Check returns nil if it finds no object on which a second pass changes anything. The same rules always
// get the same answer. Rules in Audit mode are not tried. If ctx ends, it returns nil at once.
func Check(ctx context.Context, rules *rule.Set) *Finding {
	subjects := subjectsOf(rules)
	for _, s := range subjects {
		if !s.feedsBack() {
			continue
		}
		trials := max(fewestTrials, min(mostTrials, trialsPerStep*len(s.steps()))/len(subjects))
		if finding := try(ctx, rules, s, trials); finding != nil {
			return finding
		}
	}
	return nil
}

// try runs the rules on some made-up requests for one subject.
func try(ctx context.Context, rules *rule.Set, s *subject, trials int) *Finding {
	w := newWorld(s)
	current := &trial{}
	options := engine.Options{
		Explain: true, QuoteSources: true, Recording: engine.FollowRecord,
		Namespaces: current, Objects: current, Registries: current,
	}
	e := engine.New((*engine.Rules)(rules), options)
	// A deadline would give each rule a share of the time, and the answer would then depend on the machine.
	unhurried := context.WithoutCancel(ctx)

	tried := sets.New[string]()
	for number := range trials {
		if ctx.Err() != nil {
			return nil
		}
		*current = w.newTrial(rules.Catalog(), number)
		if current.request == nil || !w.hasOutside() && tried.Has(current.id()) {
			continue
		}
		tried.Insert(current.id())
		result, err := e.Mutate(unhurried, current.request)
		if err == nil && result.LaterPass != nil && !failsOnBrokenImage(result.LaterPass) {
			return &Finding{LaterPass: *result.LaterPass, Object: current.request.Object.Raw}
		}
	}
	return nil
}

// failsOnBrokenImage reports whether the first pass wrote an image that no runtime could pull, as many rules do with
// one that has a digest. The source breaks such a Pod, so it is no loss that the rule fails and leaves it alone.
func failsOnBrokenImage(pass *engine.LaterPass) bool {
	return strings.Contains(pass.Failure, "not an image reference")
}
