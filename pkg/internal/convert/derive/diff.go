package derive

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// differ gathers the edits that lead from one object to another.
type differ struct {
	// containerLists has the paths of the pod's lists of containers.
	containerLists []fieldpath.Path
	edits          []edit
	// itemsNamed counts the list items for which a path has been worked out.
	itemsNamed int
	// obstacle is the first difference that no rule should make.
	obstacle *obstacle
}

// obstacle is a difference that cannot become a rule, with the reason and what to do.
type obstacle struct {
	path   fieldpath.Path
	reason string
}

// compare returns the edits that lead from one object of a kind to another.
func compare(kind *kubeschema.Kind, version kubeschema.Version, before, after *jsontree.Node) ([]edit, *obstacle) {
	d := differ{containerLists: containerListsOf(kind)}
	d.fields(site{}, version.Type, before, after)
	return d.edits, d.obstacle
}

func (d *differ) add(at site, v verb, value *jsontree.Node) {
	d.edits = append(d.edits, edit{site: at, verb: v, value: value})
}

func (d *differ) refuse(path fieldpath.Path, reason string) {
	if d.obstacle == nil {
		d.obstacle = &obstacle{path, reason}
	}
}

// apart returns the edits that some work adds, and does not keep them.
func (d *differ) apart(work func()) []edit {
	outer := d.edits
	d.edits = nil
	work()
	edits := d.edits
	d.edits = outer
	return edits
}

// fields compares two maps, of which either may be absent.
func (d *differ) fields(at site, t *kubeschema.Type, before, after *jsontree.Node) {
	defer d.overwriteCopiedRequests(len(d.edits), t, before)
	for _, key := range keysOf(before, after) {
		was, is := before.Get(key), after.Get(key)
		wasVoid, isNowVoid := isVoid(t, key, was), isVoid(t, key, is)
		switch {
		case was == is, wasVoid && isNowVoid:
		case key == "":
			if !sameField(t, key, was, is) {
				d.refuse(at.path(), "a rule cannot name an empty key; leave it as it was")
			}
		case was.IsScalar() && is.IsScalar():
			// Even a false that the API server drops is in the way of a default, and is what its author would set.
			if !t.Child(key).Same(was, is) {
				d.add(at.below(key), sets, is)
			}
		case isNowVoid && isDisplaced(t, key, before, after):
		case isNowVoid:
			d.removed(at.below(key), t, key, was)
		case was.IsNull() && displaces(t, key, before, after):
			d.add(at.below(key), sets, tidy(t.Child(key), is))
		case was.IsNull():
			d.added(at.below(key), t, key, is)
		default:
			d.changed(at.below(key), t, key, was, is)
		}
	}
}

// overwriteCopiedRequests takes the edits from an index on, if they are those of a Pod's resources. The
// API server copies a limit to a request that is absent, so a default of that request would come too late.
func (d *differ) overwriteCopiedRequests(from int, t *kubeschema.Type, before *jsontree.Node) {
	if requests := t.Fields["requests"]; requests == nil || !requests.Defaulted {
		return
	}
	for i, e := range d.edits[from:] {
		if last := len(e.keys) - 1; e.verb == defaults && last > 0 && e.keys[last-1] == "requests" && before.Get("limits", e.keys[last]) != nil {
			d.edits[from+i].verb = sets
		}
	}
}

// displaces reports whether a new field takes the place of one that it excludes, as valueFrom can take that of value.
func displaces(t *kubeschema.Type, key string, before, after *jsontree.Node) bool {
	return slices.ContainsFunc(t.Rivals(key), func(rival string) bool {
		return !isVoid(t, rival, before.Get(rival)) && isVoid(t, rival, after.Get(rival))
	})
}

// isDisplaced reports whether a field goes without being removed, once another is set.
func isDisplaced(t *kubeschema.Type, key string, before, after *jsontree.Node) bool {
	if needs, isVariant := t.Variants[key]; isVariant {
		was, is := before.Get(kubeschema.Discriminator), after.Get(kubeschema.Discriminator)
		return was.IsScalar() && is.IsScalar() && was.Text() != is.Text() && is.Text() != needs
	}
	return slices.ContainsFunc(t.Rivals(key), func(rival string) bool {
		return before.Get(rival).IsNull() && !isVoid(t, rival, after.Get(rival))
	})
}

func (d *differ) changed(at site, holder *kubeschema.Type, key string, was, is *jsontree.Node) {
	t := holder.Child(key)
	switch {
	case was.Kind() != is.Kind():
		d.replace(at, t, is)
	case was.Kind() == jsontree.Object:
		d.fields(at, t, was, is)
	case !same(t, was, is):
		d.list(at, holder, key, was, is)
	}
}

// replace is for a value that set would merge into, or would fail on.
func (d *differ) replace(at site, t *kubeschema.Type, value *jsontree.Node) {
	d.add(at, removes, nil)
	d.add(at, defaults, tidy(t, value))
}

// removed takes only the object's own labels or variables out, and not those that another object may have beside them.
func (d *differ) removed(at site, holder *kubeschema.Type, key string, was *jsontree.Node) {
	t := holder.Child(key)
	switch {
	case !mayBeEmpty(holder, key):
		d.add(at, removes, nil)
	case was.Kind() == jsontree.Object && (t.Shape == kubeschema.Map || key == "metadata"):
		d.fields(at, t, was, nil)
	case was.Kind() == jsontree.Array && hasIdentity(t):
		d.list(at, holder, key, was, nil)
	default:
		d.add(at, removes, nil)
	}
}

// added takes a new value apart, so that it gives the same edits as it would in a parent that was there before.
func (d *differ) added(at site, holder *kubeschema.Type, key string, value *jsontree.Node) {
	t := holder.Child(key)
	value = tidy(t, value)
	switch {
	case len(value.Members()) > 0 && !isOfOnePiece(t) && value.Get("") == nil:
		d.fields(at, t, nil, value)
	case len(value.Items()) > 0 && hasIdentity(t):
		d.list(at, holder, key, nil, value)
	case value.Kind() == jsontree.Array && hasIdentity(t):
		d.refuse(at.path(), "a rule cannot add an empty list here; take it out")
	case isFilledFirst(holder, key, value):
		d.add(at, sets, value)
	default:
		d.add(at, defaults, value)
	}
}

// isOfOnePiece reports whether a part of a struct, such as a probe's period, is of no use without the rest.
func isOfOnePiece(t *kubeschema.Type) bool {
	for _, field := range t.Fields {
		if field.FillsZero && !t.IsContainer() {
			return true
		}
	}
	return t.OneOf != nil || t.Variants != nil || t.Significant
}

// isFilledFirst reports whether a default would come too late, because the API server fills the value in before admission.
func isFilledFirst(holder *kubeschema.Type, key string, value *jsontree.Node) bool {
	field := holder.Fields[key]
	if field == nil {
		return false
	}
	if value.Kind() != jsontree.Object {
		return field.Defaulted || field.FillsZero
	}
	isFilled := func(m jsontree.Member) bool { return isFilledFirst(field.Type, m.Key, m.Value) }
	if field.Defaulted {
		return slices.ContainsFunc(value.Members(), isFilled)
	}
	// A map that the API server does not make is written whole, unless it has nothing but such values.
	isNotDefaulted := func(m jsontree.Member) bool {
		return field.Type.Fields[m.Key] == nil || !field.Type.Fields[m.Key].Defaulted
	}
	return len(value.Members()) > 0 && !slices.ContainsFunc(value.Members(), isNotDefaulted)
}
