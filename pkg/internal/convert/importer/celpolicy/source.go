// Package celpolicy converts the policies whose mutations are CEL: Kubernetes' MutatingAdmissionPolicy,
// and Kyverno's MutatingPolicy, which runs the same code.
//
// Such a mutation is a program that computes a patch, so it is converted once for each kind, in stages:
//
//  1. fold works out what the kind alone decides, and gives one spelling to each test.
//  2. elements takes the result apart into branches and loops, and each of the two sorts of patch is read as edits.
//  3. combine joins the edits that differ only in their branch, and relax finds the defaults among them.
//  4. groups puts the edits together into steps, in an order in which none misleads another.
package celpolicy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The tools, as notes name them.
const (
	kyverno   = "Kyverno"
	apiServer = "the API server"
)

// source is the part of a policy that both tools have.
type source struct {
	tool    string
	spec    draft.Field
	catalog *kubeschema.Catalog
	// namespace is that of a NamespacedMutatingPolicy.
	namespace       string
	ignoresFailures bool

	constraints constraints
	conditions  []expression
	variables   []variable
	mutations   []mutation

	// inlinesVariables keeps a rule from having any of the policy's variables.
	inlinesVariables bool

	// work is shared by all the translations of one policy.
	work *int
}

// expression is one of a policy's, with the text that it was parsed from.
type expression struct {
	at   draft.Field
	text string
	tree expr
}

type variable struct {
	expression
	name  string
	index int
}

type mutation struct {
	expression
	isJSONPatch bool
}

// commonFields are those of a spec that readSource reads, or that make no difference to a rule.
// Rules run until the object settles, whatever the reinvocationPolicy.
func commonFields() []string {
	return []string{"matchConstraints", "matchConditions", "variables", "mutations", "failurePolicy", "reinvocationPolicy"}
}

func readSource(tool string, spec draft.Field, catalog *kubeschema.Catalog) *source {
	s := &source{tool: tool, spec: spec, catalog: catalog, work: new(int)}
	s.ignoresFailures = oneOf(spec.Get("failurePolicy"), "Fail", "Ignore") == "Ignore"
	oneOf(spec.Get("reinvocationPolicy"), "Never", "IfNeeded")
	s.constraints = readConstraints(spec.Get("matchConstraints"))
	if len(s.constraints.included) == 0 {
		s.constraints.at.Get("resourceRules").Malformed("a policy needs at least one")
	}
	for i, item := range spec.Get("variables").Items() {
		item.Only("name", "expression")
		declared := variable{expression: readExpression(item), name: item.Get("name").Text(), index: i}
		if declared.name == "" || s.variableNamed(declared.name) != nil {
			item.Get("name").Malformed("each variable needs a name of its own")
		}
		s.variables = append(s.variables, declared)
	}
	for _, item := range spec.Get("matchConditions").Items() {
		item.Only("name", "expression")
		condition := readExpression(item)
		if celsyntax.UsesAny(condition.tree, "namespaceObject") {
			condition.at.Refuse("namespaceObject is always null in a match condition, so this does not test what it seems to",
				"use a namespaceSelector, or move the test into the mutation")
		}
		s.conditions = append(s.conditions, condition)
	}
	for _, item := range spec.Get("mutations").Items() {
		s.mutations = append(s.mutations, readMutation(item))
	}
	if len(s.mutations) == 0 {
		spec.Get("mutations").Malformed("a policy needs at least one")
	}
	return s
}

func readMutation(item draft.Field) mutation {
	isJSONPatch := oneOf(item.Get("patchType"), "", "ApplyConfiguration", "JSONPatch") == "JSONPatch"
	key := "applyConfiguration"
	if isJSONPatch {
		key = "jsonPatch"
	}
	if !item.Get("patchType").IsSet() {
		item.Get("patchType").Malformed("want ApplyConfiguration or JSONPatch")
	}
	item.Only("patchType", key)
	item.Get(key).Only("expression")
	return mutation{expression: readExpression(item.Get(key)), isJSONPatch: isJSONPatch}
}

// oneOf returns a field's text, which must be one of some. The first is the default.
func oneOf(f draft.Field, allowed ...string) string {
	value := f.Text()
	if value == "" {
		return allowed[0]
	}
	if !slices.Contains(allowed, value) {
		f.Malformed("want " + strings.Join(slices.DeleteFunc(slices.Clone(allowed), func(s string) bool { return s == "" }), " or "))
	}
	return value
}

func readExpression(parent draft.Field) expression {
	at := parent.Get("expression")
	e, problem := parse(at, at.Text())
	if problem != nil {
		at.Refuse(problem.reason, problem.advice)
	}
	return e
}

func parse(at draft.Field, text string) (expression, *refusal) {
	e := expression{at: at, text: text, tree: celsyntax.Bool(false)}
	tree, err := celsyntax.Parse(text)
	if err != nil {
		return e, &refusal{at: at, reason: "it is not valid CEL: " + err.Error(), advice: "correct the policy"}
	}
	if celsyntax.IsTooLarge(tree) {
		return e, &refusal{at: at, reason: "the expression is too large", advice: "split it into smaller mutations"}
	}
	if contains(tree, isMalformed) {
		return e, &refusal{at: at, reason: "it is not valid CEL: a macro's variable must be a name, and has() needs a field", advice: "correct the policy"}
	}
	e.tree = celsyntax.Rewrite(tree, func(part expr) expr { return withSafeVariables(part, tree) })
	return e, nil
}

// isMalformed reports whether a call of a macro lacks the form that a parser which expands macros would require.
func isMalformed(e expr) bool {
	args, isHas := asCall(e, "has", 1)
	return isHas && args[0].Kind() != ast.SelectKind || slices.Contains(celsyntax.Bound(e), "")
}

// withSafeVariables renames the variables of a loop that would hide one of a rule's, such as self.
// What is put in place of other names can then never be captured.
func withSafeVariables(e, whole expr) expr {
	for i, name := range celsyntax.Bound(e) {
		if !isGlobal(name) {
			continue
		}
		renamed := celsyntax.Ident(celsyntax.UnusedName(name, whole))
		args := slices.Clone(celsyntax.Args(e))
		for j := range args {
			// The value in cel.bind(name, value, expression) is outside the scope.
			if celsyntax.Function(e) != "bind" || j != 1 {
				args[j] = celsyntax.Substitute(args[j], name, renamed)
			}
		}
		args[i] = renamed
		e = celsyntax.Method(celsyntax.Target(e), celsyntax.Function(e), args...)
	}
	return e
}

func (s *source) variableNamed(name string) *variable {
	at := slices.IndexFunc(s.variables, func(v variable) bool { return v.name == name })
	if at < 0 {
		return nil
	}
	return &s.variables[at]
}

// rewritten returns the source with what change makes of each of its trees.
func (s *source) rewritten(change func(expr) expr) *source {
	changed := *s
	changed.conditions, changed.variables, changed.mutations = slices.Clone(s.conditions), slices.Clone(s.variables), slices.Clone(s.mutations)
	for _, e := range changed.expressions() {
		e.tree = change(e.tree)
	}
	return &changed
}

func (s *source) expressions() []*expression {
	var all []*expression
	for i := range s.conditions {
		all = append(all, &s.conditions[i])
	}
	for i := range s.variables {
		all = append(all, &s.variables[i].expression)
	}
	for i := range s.mutations {
		all = append(all, &s.mutations[i].expression)
	}
	return all
}
