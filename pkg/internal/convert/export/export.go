// Package export compiles rules into MutatingAdmissionPolicies, by which the API
// server makes the engine's changes, under the engine's guards, with no webhook.
//
// The CEL that it writes mirrors packages merge and guard function by function,
// unrolled along the schema's types, since CEL has neither functions nor recursion.
package export

import (
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// APIVersions are those of admissionregistration.k8s.io that can be written.
var APIVersions = []string{"v1", "v1beta1"}

// Options say how policies are written.
type Options struct {
	// APIVersion is one of APIVersions.
	APIVersion string
	// Name starts the name of each policy, and is the value of its NameLabel.
	Name       string
	Exclusions exempt.Exclusions
}

func (o Options) validate() error {
	if !slices.Contains(APIVersions, o.APIVersion) {
		return fmt.Errorf("unknown API version %q; want %s", o.APIVersion, strings.Join(APIVersions, " or "))
	}
	for _, name := range append([]string{o.Name}, o.Exclusions.Namespaces...) {
		if validation.IsDNS1123Label(name) != nil {
			return fmt.Errorf(`%q is not a valid name: at most 63 lower-case letters, digits and inner "-"`, name)
		}
	}
	if o.Exclusions.OptOutLabel != "" && validation.IsQualifiedName(o.Exclusions.OptOutLabel) != nil {
		return fmt.Errorf("%q is not a valid label key", o.Exclusions.OptOutLabel)
	}
	return nil
}

// Result is the outcome of an export.
type Result struct {
	// YAML has the policies and bindings for every rule that is not refused.
	YAML []byte
	// Refused says which rules must stay with the webhook, and why.
	Refused rule.Problems
}

// Export compiles the rules that have an exact native form.
func Export(set *rule.Set, options Options) (Result, error) {
	if err := options.validate(); err != nil {
		return Result{}, err
	}
	e := exporter{all: set.Rules(), optOutLabel: options.Exclusions.OptOutLabel, refused: map[*rule.Rule]rule.Problems{}}
	policies, err := e.policies()
	if err != nil {
		return Result{}, err
	}
	var result Result
	for _, p := range policies {
		text, err := p.manifest(options)
		if err != nil {
			return Result{}, err
		}
		result.YAML = append(result.YAML, text...)
	}
	for _, r := range e.all {
		result.Refused = append(result.Refused, e.refused[r]...)
	}
	return result, nil
}

type exporter struct {
	all         []*rule.Rule
	optOutLabel string
	refused     map[*rule.Rule]rule.Problems
}

func (e *exporter) refuse(p problem) {
	if found := p.rule.Definition.Problem(p.at, p.reason); !slices.Contains(e.refused[p.rule], found) {
		e.refused[p.rule] = append(e.refused[p.rule], found)
	}
}

func (e *exporter) isRefused(r *rule.Rule) bool { return e.refused[r] != nil }

const (
	twoGroups   = "Events are served in two groups, and a policy cannot take them from both as a webhook does"
	noWebhookOn = "the API server sends no webhook configuration to a webhook, so a policy would do what the rule does not"
)

// unlikeKinds are those whose writes a policy and a webhook do not see alike.
var unlikeKinds = map[kubeschema.GroupKind]string{
	{Kind: "Event"}: twoGroups,
	{Group: eventsv1.GroupName, Kind: "Event"}:                                twoGroups,
	{Group: registrationv1.GroupName, Kind: "MutatingWebhookConfiguration"}:   noWebhookOn,
	{Group: registrationv1.GroupName, Kind: "ValidatingWebhookConfiguration"}: noWebhookOn,
}

// policies starts again whenever a rule is refused, since that changes the rest.
func (e *exporter) policies() ([]*policy, error) {
	for _, r := range e.all {
		if r.Audits() {
			e.refuse(problem{origin{r, below(atSpec, "mode")}, "a policy cannot warn of a change without making it"})
		}
	}
	everything, texts := e.remaining(), sources{}
	for candidates := everything; ; candidates = e.remaining() {
		before := len(e.refused)
		policies := group(candidates)
		for _, check := range []func(*policy) []problem{(*policy).refusals, (*policy).mixture, texts.build} {
			if err := e.blame(policies, check); err != nil {
				return nil, err
			}
			if len(e.refused) > before {
				break
			}
		}
		if len(e.refused) == before {
			return policies, nil
		}
		e.keepOrder(everything)
	}
}

// blame refuses the rules at fault. For a problem with what they have in common,
// such as a guard, those are the ones that have it by themselves.
func (e *exporter) blame(policies []*policy, check func(*policy) []problem) error {
	for _, p := range policies {
		problems := check(p)
		shared := slices.IndexFunc(problems, func(found problem) bool { return found.rule == nil })
		for _, found := range problems {
			if found.rule != nil {
				e.refuse(found)
			}
		}
		if shared < 0 {
			continue
		}
		for _, r := range p.rules {
			if alone := check(&policy{program: newProgram(p.kind, p.version, []*rule.Rule{r}, e.optOutLabel)}); alone != nil && !e.isRefused(r) {
				e.refuse(problem{origin{r, below(atSpec, "steps")}, alone[0].reason})
			}
		}
		if !slices.ContainsFunc(p.rules, e.isRefused) {
			return fmt.Errorf("the rules for %s do not fit in one policy: %s", p.kind, problems[shared].reason)
		}
	}
	return nil
}

// keepOrder refuses each rule that depends on an earlier one that is refused,
// because the API server runs policies before webhooks.
func (e *exporter) keepOrder(everything []*program) {
	for again := true; again; {
		again = false
		for _, p := range everything {
			for i, later := range p.accesses {
				for _, earlier := range p.accesses[:i] {
					if e.isRefused(earlier.rule) && !e.isRefused(later.rule) && earlier.meets(later) {
						reason := fmt.Sprintf("it must run after rule %q, which touches the same fields and stays with the webhook", earlier.rule.Name)
						e.refuse(problem{origin{later.rule, below(atSpec, "order")}, reason})
						again = true
					}
				}
			}
		}
	}
}

func (p *policy) refusals() []problem { return p.problems }

// mixture finds the rules that differ from the first in what a failure does.
func (p *policy) mixture() (problems []problem) {
	first := p.rules[0]
	for _, r := range p.rules {
		if r.Denies() != first.Denies() {
			reason := fmt.Sprintf("this is %s and rule %q has %s, but rules for one kind share a policy, which has one failurePolicy",
				onError(r.Denies()), first.Name, onError(first.Denies()))
			problems = append(problems, problem{origin{r, below(atSpec, "onError")}, reason})
		}
	}
	return problems
}

// remaining returns a program for each version of each kind, of the rules that are not refused.
func (e *exporter) remaining() (all []*program) {
	rules := slices.DeleteFunc(slices.Clone(e.all), e.isRefused)
	var done []kubeschema.GroupKind
	for _, r := range rules {
		for _, kind := range r.Kinds {
			if slices.Contains(done, kind.GroupKind) {
				continue
			}
			done = append(done, kind.GroupKind)
			matching := slices.DeleteFunc(slices.Clone(rules), func(r *rule.Rule) bool { return r.Plans(kind.GroupKind) == nil })
			for _, version := range kind.Versions {
				all = append(all, newProgram(kind, version, matching, e.optOutLabel))
			}
		}
	}
	return all
}

func group(programs []*program) (policies []*policy) {
	byText := map[string]*policy{}
	for _, p := range programs {
		text := p.text()
		if byText[text] == nil {
			byText[text] = &policy{program: p}
			policies = append(policies, byText[text])
		}
		byText[text].covers = append(byText[text].covers, p)
	}
	return policies
}
