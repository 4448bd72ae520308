package export

import "github.com/kubegraft/kubegraft/pkg/internal/kubeschema"

// deepestCopy ends the search in a value with no schema, or a type that contains itself.
const deepestCopy = 12

// carry notes that an operation's value may hold parts of the object as sent.
func (c *compiler) carry(t *kubeschema.Type, r *reach) {
	if r != nil && r.shape(t) >= kubeschema.List {
		c.carried = max(c.carried, c.depthOf(t, deepestCopy))
	}
}

// depthOf counts the levels of maps and lists in a type, up to a limit.
func (c *compiler) depthOf(t *kubeschema.Type, limit int) int {
	switch {
	case t != nil && t.Shape == kubeschema.Any && !c.kind.Builtin:
		return limit
	case t == nil || t.Shape < kubeschema.List || limit == 0:
		return 0
	}
	depth := c.depthOf(t.Elem, limit-1)
	for _, field := range t.Fields {
		if depth < limit-1 {
			depth = max(depth, c.depthOf(field.Type, limit-1))
		}
	}
	return depth + 1
}

// copyValues builds the operations' values anew. Kubernetes 1.37 shows a built-in
// kind to CEL by reflection, and cannot turn such a map or list back into JSON.
func (c *compiler) copyValues(ops value) value {
	if c.carried == 0 {
		return ops
	}
	copied := bind("v", named("op.value"), c.copyOf(c.carried))
	return code("%s.map(op, has(op.value) ? JSONPatch{op: op.op, path: op.path, value: %s} : op)", ops, copied)
}

// copyOf copies the variable v. In a custom kind, nothing else would stop an
// integer from being stored as the string that a patch makes of it.
func (c *compiler) copyOf(depth int) value {
	v := named("v")
	scalar := v
	if !c.kind.Builtin {
		scalar = choose(or(not(v.is("int")), inRange(v, nil)), v, failure("a patch cannot hold an integer beyond 2^53"))
	}
	if depth == 0 {
		return scalar
	}
	parts := code("v.transformMap(k, v, %s)", c.copyOf(depth-1))
	whole := choose(v.is("map"), named("m"), code("v.transformList(i, e, m[i])"))
	return choose(isScalar(v), scalar, bind("m", parts, whole))
}
