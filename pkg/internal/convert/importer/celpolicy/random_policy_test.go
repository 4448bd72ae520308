package celpolicy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// drawer makes up policies and Pods over the same few fields, so that edits and conditions often meet.
type drawer struct{ *rand.Rand }

func pick[T any](d drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

// scope is the Pod, or the container that a loop is at.
type scope struct {
	// root is its CEL, pointer the CEL of its JSON Pointer, and typeName that of its Object{…}.
	root, pointer, typeName string
	// texts are dotted paths to strings, and lists to lists of items with a name and a value.
	texts, lists []string
}

func podScope() scope {
	return scope{
		root: "object", pointer: "''", typeName: "Object",
		texts: []string{"metadata.labels.a", "metadata.labels.b", "spec.hostname", "spec.securityContext.seLinuxOptions.role"},
		lists: []string{"spec.dnsConfig.options"},
	}
}

func containerScope(root, pointer string) scope {
	return scope{
		root: root, pointer: pointer, typeName: "Object.spec.containers",
		texts: []string{"workingDir", "securityContext.seLinuxOptions.role", "securityContext.seLinuxOptions.user"},
		lists: []string{"env"},
	}
}

func (s scope) read(dotted string) string { return s.root + "." + dotted }

func (s scope) optional(dotted string) string {
	return s.root + ".?" + strings.ReplaceAll(dotted, ".", ".?")
}

func (s scope) at(dotted string) string {
	return s.pointer + " + '/" + strings.ReplaceAll(dotted, ".", "/") + "'"
}

func (d drawer) word() string { return pick(d, "'x'", "'y'") }

func (d drawer) item() string { return "{'name': " + d.word() + ", 'value': " + d.word() + "}" }

func (d drawer) presence(s scope, dotted string) string {
	if d.IntN(2) == 0 {
		return s.optional(dotted) + ".hasValue()"
	}
	var tests []string
	keys := strings.Split(dotted, ".")
	for i := range keys {
		tests = append(tests, "has("+s.read(strings.Join(keys[:i+1], "."))+")")
	}
	return "(" + strings.Join(tests, " && ") + ")"
}

func (d drawer) condition(s scope) string {
	text, list := pick(d, s.texts...), pick(d, s.lists...)
	switch d.IntN(11) {
	case 0, 1:
		return "!" + d.condition(s)
	case 2:
		return "(" + d.condition(s) + pick(d, " && ", " || ") + d.condition(s) + ")"
	case 3:
		return "(" + s.optional(text) + ".orValue('')" + pick(d, " == ", " != ") + pick(d, "'x'", "''") + ")"
	case 4:
		return "(" + d.presence(s, text) + " && " + s.read(text) + pick(d, " == ", " != ") + d.word() + ")"
	case 5:
		return "(" + d.presence(s, list) + " && " + s.read(list) + ".exists(e, e.name == " + d.word() + "))"
	case 6:
		return d.presence(s, pick(d, list, parentOf(text)))
	case 7:
		if s.root != "object" {
			return pick(d, d.condition(podScope()), "("+s.read("name")+" == 'app')")
		}
		return "object.spec.containers.exists(k, " + d.condition(containerScope("k", "")) + ")"
	}
	return d.presence(s, text)
}

func parentOf(dotted string) string {
	if dot := strings.LastIndex(dotted, "."); dot > 0 {
		return dotted[:dot]
	}
	return dotted
}

func (d drawer) value(s scope) string {
	switch d.IntN(8) {
	case 0:
		return "string(" + s.optional(pick(d, s.texts...)) + ".orValue(" + d.word() + "))"
	case 1:
		return "(" + d.condition(s) + " ? 'x' : 'y')"
	case 2:
		return "string(variables.v)"
	}
	return d.word()
}

func operation(op, path, value string) string {
	if value == "" {
		return fmt.Sprintf("[JSONPatch{op: '%s', path: %s}]", op, path)
	}
	return fmt.Sprintf("[JSONPatch{op: '%s', path: %s, value: %s}]", op, path, value)
}

// withParents returns a patch that adds a value at the first parent that is absent, and is otherwise the given one.
func withParents(s scope, keys []string, value, otherwise string) string {
	for i := len(keys); i > 0; i-- {
		dotted := strings.Join(keys[:i], ".")
		otherwise = "(has(" + s.read(dotted) + ") ? " + otherwise + " : " + operation("add", s.at(dotted), value) + ")"
		value = "{'" + keys[i-1] + "': " + value + "}"
	}
	return otherwise
}

func (d drawer) patch(s scope, depth int) string {
	text, list := pick(d, s.texts...), pick(d, s.lists...)
	keys := strings.Split(text, ".")
	choice := d.IntN(16)
	if depth > 2 {
		choice = 6 + d.IntN(10)
	}
	switch choice {
	case 0, 1:
		return "(" + d.condition(s) + " ? " + d.patch(s, depth+1) + " : " + pick(d, "[]", "[]", d.patch(s, depth+1)) + ")"
	case 2, 3:
		return d.patch(s, depth+1) + " + " + d.patch(s, depth+1)
	case 4, 5:
		if s.root == "object" {
			return "object.spec.containers.transformList(i, c, " + d.patch(containerScope("c", "'/spec/containers/' + string(i)"), depth+1) + ").flatten()"
		}
	case 6:
		return "(" + d.presence(s, text) + " ? " + operation("remove", s.at(pick(d, text, text, d.removable(text))), "") + " : [])"
	case 7:
		return operation("add", s.at(text), d.value(s))
	case 8:
		if parent := d.removable(text); parent != text {
			return operation("add", s.at(parent), pick(d, "{}", "{'"+keys[len(keys)-1]+"': "+d.value(s)+"}"))
		}
	case 9:
		name := d.word()
		item := "{'name': " + name + ", 'value': " + d.word() + "}"
		index := s.read(list) + ".map(e, e.name).indexOf(" + name + ")"
		at := s.at(list) + " + '/' + string(" + index + ")"
		found := pick(d, "[]", operation("replace", at, item), operation("replace", at+" + '/value'", "'y'"))
		added := operation("add", s.at(list)+pick(d, " + '/-'", " + '/0'"), item)
		return withParents(s, strings.Split(list, "."), "["+item+"]", "("+index+" >= 0 ? "+found+" : "+added+")")
	case 10:
		kept := s.read(list) + ".filter(e, e." + pick(d, "name", "value") + " != " + d.word() + ")"
		return "(" + d.presence(s, list) + " ? " + operation("replace", s.at(list), pick(d, kept, "["+d.item()+"]", kept+" + [dyn("+d.item()+")]")) + " : [])"
	case 11:
		return operation("test", s.at(text), d.word())
	}
	value := d.value(s)
	leaf := operation("add", s.at(text), value)
	if d.IntN(2) == 0 {
		leaf = "(has(" + s.read(text) + ") ? [] : " + leaf + ")"
	}
	return withParents(s, keys[:len(keys)-1], "{'"+keys[len(keys)-1]+"': "+value+"}", leaf)
}

// removable returns the parent of a field, unless a Pod needs that.
func (drawer) removable(dotted string) string {
	if parentOf(dotted) == "spec" {
		return dotted
	}
	return parentOf(dotted)
}

// configuration returns an Object{…} for a scope, with some fields that it must have.
func (d drawer) configuration(s scope, fields map[string]string) string {
	for _, text := range s.texts {
		if d.IntN(3) > 0 {
			continue
		}
		fields[text] = pick(d, d.value(s), d.presence(s, text)+" ? "+s.read(text)+" : "+d.value(s), s.optional(text)+".orValue("+d.word()+")")
	}
	if s.root == "object" && d.IntN(2) == 0 {
		inner := containerScope("c", "")
		own := map[string]string{"name": "c.name"}
		if d.IntN(2) == 0 {
			own["env"] = pick(d, "", d.condition(inner)+" ? [] : ") + "[Object.spec.containers.env{name: " + d.word() + ", value: " + d.word() + "}]"
		}
		filter := pick(d, "", ".filter(c, "+d.condition(inner)+")")
		fields["spec.containers"] = "object.spec.containers" + filter + ".map(c, " + d.configuration(inner, own) + ")"
	}
	return nested(s.typeName, fields)
}

func nested(typeName string, fields map[string]string) string {
	below := map[string]map[string]string{}
	var parts []string
	for dotted, value := range fields {
		key, rest, isDeeper := strings.Cut(dotted, ".")
		if !isDeeper {
			parts = append(parts, key+": "+value)
			continue
		}
		if below[key] == nil {
			below[key] = map[string]string{}
		}
		below[key][rest] = value
	}
	for key, inner := range below {
		parts = append(parts, key+": "+nested(typeName+"."+key, inner))
	}
	slices.Sort(parts)
	return typeName + "{" + strings.Join(parts, ", ") + "}"
}

// randomPolicy has the text of each expression. An ApplyConfiguration is one that has no JSONPatch in it.
type randomPolicy struct {
	condition, variable string
	mutations           []string
}

func (d drawer) policy() randomPolicy {
	pod := podScope()
	p := randomPolicy{condition: pick(d, "true", d.condition(pod)), variable: pod.optional(pick(d, pod.texts...)) + ".orValue('x')"}
	for range pick(d, 1, 1, 2) {
		mutation := d.configuration(pod, map[string]string{})
		switch d.IntN(6) {
		case 0:
			mutation = d.condition(pod) + " ? " + mutation + " : " + d.configuration(pod, map[string]string{})
		case 1, 2, 3, 4:
			mutation = d.patch(pod, 0)
		}
		p.mutations = append(p.mutations, mutation)
	}
	return p
}

func (d drawer) pod() map[string]any {
	pod := d.fill(podScope(), map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "web", "namespace": "shop"}, "spec": map[string]any{}})
	var containers []any
	for _, name := range []string{"app", "proxy"}[:1+d.IntN(2)] {
		containers = append(containers, d.fill(containerScope("", ""), map[string]any{"name": name, "image": "nginx"}))
	}
	pod["spec"].(map[string]any)["containers"] = containers
	return pod
}

func (d drawer) fill(s scope, object map[string]any) map[string]any {
	for _, dotted := range slices.Concat(s.texts, s.lists) {
		if d.IntN(2) == 0 {
			continue
		}
		var value any = pick(d, "x", "y", "z")
		if slices.Contains(s.lists, dotted) {
			var items []any
			for _, i := range d.Perm(3)[:1+d.IntN(3)] {
				items = append(items, map[string]any{"name": []string{"x", "y", "z"}[i], "value": pick(d, "x", "y")})
			}
			value = items
		}
		parent := object
		keys := strings.Split(dotted, ".")
		for _, key := range keys[:len(keys)-1] {
			if parent[key] == nil {
				parent[key] = map[string]any{}
			}
			parent = parent[key].(map[string]any)
		}
		parent[keys[len(keys)-1]] = value
	}
	return object
}
