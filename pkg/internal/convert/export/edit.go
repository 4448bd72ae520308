package export

import (
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// edit is the write or removal of one field, entry or list item, as the checks in supportedFields see it.
type edit struct {
	*compiler
	*place
	// key is "" for a list item.
	key string
	// value is nil for a removal. siblings is the map of the fragment that it is in.
	value, siblings *merge.Fragment
}

// check runs the field's check. If that finds nothing to test about a value, the step does not depend on what it read.
func (e *edit) check() {
	if e.support.check == nil || e.problems != nil {
		return
	}
	allowed, provided, checks := e.allowed, e.provided, e.step.validityReads
	e.support.check(e)
	if e.value != nil && e.allowed == allowed && e.provided == provided {
		e.step.validityReads = checks
	}
}

// avoid keeps the edit from being made where it would not be valid: a default stands back, and any other step fails.
func (e *edit) avoid(invalid expr, reason string) {
	if len(e.loops) == 0 && len(invalid) > lineWidth {
		invalid = e.define("WouldBeInvalid", invalid)
	}
	if e.step.Action == rule.ActionDefault {
		e.allowed = and(e.allowed, not(invalid))
	} else {
		e.provided = and(e.provided, e.must(not(invalid), *e.place, reason))
	}
}

func (e *edit) unsupported(what string) {
	e.refuse(e.source, "%s: %s", what, cannotCheck)
}

// refuseBeside is for a check that reads or edits some other fields, and would not see what its own step writes there.
func (e *edit) refuseBeside(keys ...string) {
	for _, key := range keys {
		if e.siblings.Get(key) != nil {
			e.refuse(e.source, "a policy cannot write this together with %s; give each a step of its own", key)
		}
	}
}

// newValue returns the scalar, or list of scalars, that is written.
func (e *edit) newValue() expr {
	value, _ := e.result(e.value, e.source)
	return value
}

// writes tests whether the value is a given scalar.
func (e *edit) writes(literal expr) expr {
	if e.value.Literal != nil && e.newValue() != literal {
		return no
	}
	return equal(e.newValue(), literal)
}

// text returns a literal part of the value, or "" if it has none.
func (e *edit) text(key string) string {
	part := e.value.Get(key)
	if part == nil {
		return ""
	}
	if part.Literal == nil {
		e.unsupported("a computed " + key)
	}
	return part.Literal.Text()
}

// The methods below read other parts of the object, and note that the step depends on them.

func (e *edit) pod(keys ...string) ref {
	e.step.validityReads = append(e.step.validityReads, keys)
	return e.object().get(keys...)
}

func (e *edit) inContainer(keys ...string) ref {
	e.step.validityReads = append(e.step.validityReads, e.container.keys.child(keys...)...)
	return e.container.current.get(keys...)
}

// inEachContainer reads a field of the container that anyContainer tests.
func (e *edit) inEachContainer(keys ...string) ref {
	for _, list := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
		e.step.validityReads = append(e.step.validityReads, footprint{{"spec", list}}.child(keys...)...)
	}
	return e.named("c").get(keys...)
}

func (e *edit) anyContainer(test expr) expr { return exists(e.allContainers(), "c", test) }

// podAfter and containerAfter return a scalar as the step will leave it, or the fallback if it will be absent.
func (e *edit) podAfter(fallback expr, keys ...string) expr {
	return e.after(e.pod(keys...), partOf(e.podFragment(), keys...), fallback)
}

func (e *edit) containerAfter(fallback expr, keys ...string) expr {
	return e.after(e.inContainer(keys...), partOf(e.container.fragment, keys...), fallback)
}

func (e *edit) after(before ref, written *merge.Fragment, fallback expr) expr {
	if written == nil {
		return before.or(fallback)
	}
	value, present := e.result(written, e.source)
	if e.overwrites() {
		return choose(present, value, before.or(fallback))
	}
	return before.or(choose(present, value, fallback))
}

// podFragment returns the step's fragment if that starts at the top of the Pod.
func (e *edit) podFragment() *merge.Fragment {
	if len(e.step.SelfPath(e.step.Paths[0])) > 0 {
		return nil
	}
	return e.step.Fragment
}

// partOf returns the part of a fragment that keys lead to, or nil.
func partOf(f *merge.Fragment, keys ...string) *merge.Fragment {
	for _, key := range keys {
		if f == nil {
			return nil
		}
		f = f.Get(key)
	}
	return f
}
