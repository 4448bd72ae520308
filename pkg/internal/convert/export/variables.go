package export

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// variableIn returns the place, among the rule's own variables, of the one that a node
// names as variables.NAME. It is -1 for any other node.
func (r *compiled) variableIn(node ast.Expr) int {
	selection := node.AsSelect()
	if node.Kind() != ast.SelectKind || selection.IsTestOnly() || !isVariables(selection.Operand()) {
		return -1
	}
	return slices.IndexFunc(r.plan.Variables, func(d *celenv.Declaration) bool { return d.Name == selection.FieldName() })
}

func isVariables(node ast.Expr) bool {
	return node.AsIdent() == celenv.RuleVariables || node.AsIdent() == "."+celenv.RuleVariables
}

// checkVariablesAreNamed refuses any other use of the name. A policy's variables
// are those of all its rules and of the exporter, under other names.
func (c *compiler) checkVariablesAreNamed(e *celenv.Expression, at jsontree.Pointer) {
	mentions := func(node ast.NavigableExpr) bool { return isVariables(node) }
	for _, mention := range ast.MatchDescendants(ast.NavigateAST(e.Checked.NativeRep()), mentions) {
		if parent, found := mention.Parent(); !found || c.variableIn(parent) < 0 {
			c.refuse(at, "in a policy, a variable can be read only as variables.NAME")
		}
	}
}

// ruleVariable returns how a policy reads one of the rule's variables.
func (c *compiler) ruleVariable(i int) expr {
	d := c.plan.Variables[i]
	if lookup := c.rule.Lookup(d.Name); lookup != nil {
		c.params = paramRef{namespace: lookup.Namespace, name: lookup.Name}
		return paramsName
	}
	if _, done := c.ruleVariables[d]; !done {
		// Whether a step may fail is told from its own expressions, which lead here.
		value := c.portable(d.Expression, jsontree.Pointer{"spec", "variables", strconv.Itoa(i), "expression"})
		c.ruleVariables[d] = c.define("Var_"+d.Name, value)
	}
	if d.Expression.IsOptional() {
		// The API server forgets that the variable is an optional. It would then take the
		// value for whatever type the first overload of the function around it wants.
		return code("$1.optMap(v, dyn(v))", c.ruleVariables[d])
	}
	return c.ruleVariables[d]
}

// checkVariablesKeepTheirValues refuses a step that reads a variable after an earlier step has changed
// what it is made of. In the webhook the variable sees the object as it was before the rule's
// first step. The API server works it out again for each mutation, from the object as it then is.
func (c *compiler) checkVariablesKeepTheirValues() {
	var edits footprint
	for _, s := range c.steps {
		for _, d := range c.plan.Variables {
			if d.Expression == nil || !s.Reads.Includes(celenv.RuleVariables, d.Name) {
				continue
			}
			_, reads := c.plan.ReadsOf(s.Step, d.Expression)
			if place := edits.overlap(footprintOf(reads)); place != "" {
				c.refuse(s.at, "an earlier step changes %s, and in a policy variables.%s would see that change; split the rule", place, d.Name)
			}
		}
		edits = append(edits, s.edits()...)
	}
}
