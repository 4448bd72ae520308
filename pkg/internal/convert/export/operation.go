package export

import "slices"

// loop goes through a list or a map, and passes over the entries that fail its filter.
type loop struct {
	over, key, item, filter expr
	// isByPointer is set for a map whose keys are the pointers to its values.
	isByPointer bool
}

// pointer is a JSON Pointer whose start, if it has one, is only known when the policy runs.
type pointer struct {
	start expr
	rest  string
}

func (p pointer) cel() expr {
	switch {
	case p.start == "":
		return quote(p.rest)
	case p.rest == "":
		return p.start
	default:
		return code("$1 + $2", p.start, quote(p.rest))
	}
}

// below returns the pointer to an entry whose key or index is computed.
func (p pointer) below(token expr) pointer {
	p.rest += "/"
	return pointer{start: code("$1 + $2", p.cel(), token)}
}

// effect is what an operation does to the object.
type effect uint8

const (
	// addsParent adds an empty map or list, for later operations to write into.
	addsParent effect = iota
	writesValue
	addsItem
	removesValue
	// removesItems removes the items that its last loop chooses from the list at its pointer.
	removesItems
)

// operation is one JSON Patch operation, sent once for each turn of its loops in which
// its condition holds. All the operations of a mutation are worked out from the same object. So one
// that adds or removes a list's items must come after those that find an item by its index.
type operation struct {
	effect effect
	// gate is tested first, and outside the loops.
	gate      expr
	loops     []loop
	condition expr
	pointer   pointer
	value     expr
	// changes has the places that the pointer can lead to.
	changes footprint
}

func (o operation) removes() bool { return o.effect == removesValue || o.effect == removesItems }

// cel returns a list of JSONPatch.
func (o operation) cel() expr {
	if len(o.loops) == 0 {
		return choose(o.gate, choose(o.condition, code("[$1]", o.patch(o.pointer.cel(), o.value)), emptyList), emptyList)
	}
	loops := slices.Clone(o.loops)
	last := &loops[len(loops)-1]
	last.filter = and(last.filter, o.condition)
	return choose(o.gate, o.patches(loops), emptyList)
}

func (o operation) patch(path, value expr) expr {
	if o.removes() {
		return code(`JSONPatch{op: "remove", path: $1}`, path)
	}
	return code(`JSONPatch{op: "add", path: $1, value: $2}`, path, value)
}

func (o operation) patches(loops []loop) expr {
	switch {
	case o.effect == removesItems:
		return code(`$1.map(path, path != "", $2)`, o.itemPointers(loops), o.patch("path", ""))
	case len(loops) == 1:
		return loops[0].transform("transformList", o.patch(o.pointer.cel(), o.value))
	case o.removes():
		return code("$1.map(path, $2)", gather(loops, o.pointer, yes), o.patch("path", ""))
	default:
		return code("$1.transformList(path, value, $2)", gather(loops, o.pointer, o.value), o.patch("path", "value"))
	}
}

// itemPointers lists the items to remove. Each removal moves the later items of its list down
// by one, so the order within a list matters. The API server's CEL can flatten lists only
// by joining and splitting text, which leaves "" for a list that loses nothing.
func (o operation) itemPointers(loops []loop) expr {
	outer, items := loops[:len(loops)-1], loops[len(loops)-1]
	indexes := items.transform("transformList", items.key)
	pointers := code("$1.transformList(gone, index, $2)", indexes, o.pointer.below("string(index - gone)").cel())
	if len(outer) == 0 {
		return pointers
	}
	return code(`$1.transformList(path, items, items.join("\n")).join("\n").split("\n")`, gather(outer, o.pointer, pointers))
}

func (l loop) transform(macro, result expr) expr {
	if l.filter == yes {
		return code("$1.$2($3, $4, $5)", l.over, macro, l.key, l.item, result)
	}
	return code("$1.$2($3, $4, $5, $6)", l.over, macro, l.key, l.item, l.filter, result)
}

// gather returns one map, from pointer to value, of all the turns of nested loops.
func gather(loops []loop, at pointer, value expr) expr {
	entries := code("{$1: $2}", at.cel(), value)
	for _, l := range slices.Backward(loops) {
		entries = l.transform("transformMapEntry", entries)
	}
	return entries
}
