package export

import (
	"regexp"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// policy is the rules for one version of one kind that have the same policyKey.
type policy struct {
	kind    *kubeschema.Kind
	version string
	// rules are in the order that they run.
	rules []*compiled
	// requests are the operations on which any of them runs.
	requests []v1alpha1.Operation
	// spec has no resource rules, so that it can be compared with that of another kind.
	spec registrationv1.MutatingAdmissionPolicySpec
}

// newPolicy refuses any of the rules whose CEL the API server would not take.
func newPolicy(rules []*compiled, exclusions exempt.Exclusions) *policy {
	p := &policy{kind: rules[0].plan.Kind, version: rules[0].plan.Version.Name, rules: rules}
	for _, r := range rules {
		p.requests = distinct(append(p.requests, r.requests()...))
	}

	p.spec.FailurePolicy = new(registrationv1.Ignore)
	if rules[0].rule.Denies() {
		p.spec.FailurePolicy = new(registrationv1.Fail)
	}
	p.spec.ParamKind = p.params().forPolicy()
	// Policies run before webhooks, and so see a container that one injects only if they run again.
	p.spec.ReinvocationPolicy = registrationv1.IfNeededReinvocationPolicy
	p.spec.MatchConstraints = &registrationv1.MatchResources{
		// Under Equivalent a request would also meet the policies for other versions.
		MatchPolicy:       new(registrationv1.Exact),
		NamespaceSelector: exclusions.NamespaceSelector(),
		ObjectSelector:    exclusions.ObjectSelector(),
	}
	p.addExemptions(exclusions)
	p.addMutations(p.hoistMatches())
	p.addVariables()
	return p
}

func (p *policy) params() paramRef { return p.rules[0].params }

func (p *policy) addCondition(name string, test expr) {
	if test != yes {
		p.spec.MatchConditions = append(p.spec.MatchConditions, registrationv1.MatchCondition{Name: name, Expression: p.rules[0].source(test)})
	}
}

func (p *policy) addExemptions(exclusions exempt.Exclusions) {
	if p.kind.Resource == "" {
		// Without the CRD, the policy is given every resource of the group.
		p.addCondition("is-the-kind", equal("request.kind.kind", quote(p.kind.Kind)))
	}
	updates := slices.Contains(p.requests, v1alpha1.OperationUpdate)
	for _, mark := range exempt.Marks {
		if !mark.AppliesTo(p.kind.GroupKind) || !updates && !mark.OnNewObjects {
			continue
		}
		lacks := []string{matchcel.Lacks(celenv.Object, mark)}
		if updates {
			// A replacement may leave out a mark that the API server then puts back.
			lacks = append(lacks, matchcel.Lacks(celenv.OldObject, mark))
		}
		p.addCondition(mark.Condition, allOf(lacks))
	}
	if updates {
		// The object selector also passes an update that adds the label, since the old object satisfies it.
		p.addCondition("not-opted-out", allOf(matchcel.LabelTests(celenv.Object, exclusions.ObjectSelector())))
	}
}

// hoistMatches has the policy itself test what all its rules ask, which spares a request that does
// not match the cost of the mutations. It returns the tests that are left for each rule.
func (p *policy) hoistMatches() map[*compiled]expr {
	first := p.rules[0]
	sameNames := !slices.ContainsFunc(p.rules, func(r *compiled) bool { return r.match.namespace != first.match.namespace })
	if sameNames {
		p.addCondition("namespace-matches", first.match.namespace)
	}
	sameLabels := !slices.ContainsFunc(p.rules, func(r *compiled) bool { return r.match.namespaceLabels != first.match.namespaceLabels })
	if sameLabels && first.match.namespaceLabels != yes {
		selector, own := p.spec.MatchConstraints.NamespaceSelector, first.rule.Spec.Match.NamespaceSelector
		selector.MatchLabels = own.MatchLabels
		selector.MatchExpressions = append(selector.MatchExpressions, own.MatchExpressions...)
	}
	// A later rule must see the earlier ones' edits, so only a rule that is alone can have the object tested first.
	testsObject := len(p.rules) == 1 && !first.match.needsMutation
	if testsObject {
		p.addCondition("object-matches", first.match.ofObject())
	}

	rest := map[*compiled]expr{}
	for _, r := range p.rules {
		tests := []expr{isAmong(r.requests(), p.requests)}
		if !sameNames {
			tests = append(tests, r.match.namespace)
		}
		if !sameLabels {
			tests = append(tests, r.match.namespaceLabels)
		}
		if !testsObject {
			tests = append(tests, r.match.ofObject())
		}
		rest[r] = and(tests...)
	}
	return rest
}

func (p *policy) addMutations(matches map[*compiled]expr) {
	for _, m := range mutationsOf(p.rules) {
		var sources []string
		for _, part := range m {
			source, err := part.source(matches[part.compiled])
			sources = append(sources, source)
			if err == nil {
				_, err = parse(expr(strings.Join(sources, "\n+\n")))
			}
			part.refuseSource(err)
		}
		p.spec.Mutations = append(p.spec.Mutations, registrationv1.Mutation{
			PatchType: registrationv1.PatchTypeJSONPatch,
			JSONPatch: &registrationv1.JSONPatch{Expression: strings.Join(sources, "\n+\n")},
		})
	}
}

// addVariables adds those that the mutations use, directly or through others.
func (p *policy) addVariables() {
	var all []registrationv1.Variable
	for _, r := range p.rules {
		for _, v := range r.variables {
			if !slices.ContainsFunc(all, func(other registrationv1.Variable) bool { return other.Name == v.name }) {
				all = append(all, registrationv1.Variable{Name: v.name, Expression: r.source(v.value)})
			}
		}
	}
	var users []string
	for _, m := range p.spec.Mutations {
		users = append(users, m.JSONPatch.Expression)
	}
	for _, v := range slices.Backward(all) {
		if slices.ContainsFunc(users, regexp.MustCompile(`\bvariables\.`+v.Name+`\b`).MatchString) {
			p.spec.Variables = slices.Insert(p.spec.Variables, 0, v)
			users = append(users, v.Expression)
		}
	}
}

func (r *compiled) source(text expr) string {
	source, err := format(text)
	r.refuseSource(err)
	return source + "\n" // YAML then shows it as a block, and does not fold it.
}

func (r *compiled) refuseSource(err error) {
	if err != nil {
		r.refuse(atSteps, "the API server could not parse its CEL: %v; split the rule", err)
	}
}
