package validity

import (
	"math"
	"slices"
	"strconv"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Mistake is a part of a rule's fragment that no object could have.
type Mistake struct {
	// At is its place in the fragment.
	At     jsontree.Pointer
	Reason string
	// MendedAt has the map keys, from the top of the fragment, of the value that
	// another step would have to write to put it right.
	MendedAt []string
}

// FragmentCheck finds, when a rule is loaded, the parts of a fragment that no object
// could have. Its fields say where and how the rule writes the fragment.
type FragmentCheck struct {
	Kind *kubeschema.Kind
	// Overwrites is true of set, which merges into a list item that exists.
	// Under default, an item is written whole or not at all.
	Overwrites bool
	// InPod is set if the fragment is known to land in a pod. Elsewhere, what
	// looks like one in a custom kind need not be.
	InPod bool

	// checksLiteralPart has a struct judged by its literal fields, even if others are computed.
	checksLiteralPart bool
}

// Mistakes returns the mistakes in a fragment, which must have passed the checks of its types.
func (c FragmentCheck) Mistakes(f *merge.Fragment) []Mistake {
	return c.find(part{Fragment: f})
}

// StandsAlone reports whether a fragment is valid as it is written, with nothing that
// the object or another step must add. What it computes is for the caller to check.
func StandsAlone(kind *kubeschema.Kind, f *merge.Fragment) bool {
	return FragmentCheck{Kind: kind, checksLiteralPart: true}.find(part{Fragment: f, whole: true}) == nil
}

// part is a part of a fragment.
type part struct {
	*merge.Fragment
	// at is the part's place in the whole fragment.
	at jsontree.Pointer
	// keys is at without the indices of list items.
	keys []string
	// whole is set if the part is written as it stands, and never merged with the object's own.
	whole bool
}

func (c FragmentCheck) find(p part) []Mistake {
	mistakes := breaksCRD(p)
	if p.Kind == jsontree.Object && p.Expr == nil && (c.Kind.Builtin || c.InPod) {
		mistakes = append(mistakes, c.breaksConstraints(p)...)
	}
	for _, field := range p.Fields {
		if field.Key != "status" {
			mistakes = append(mistakes, c.find(p.field(field.Key, field.Value))...)
		}
	}
	for i := range p.Items {
		item := p.item(i)
		// Only set merges into an item that exists, and only if it can tell which one.
		if !c.Overwrites || p.Type.Identity == nil {
			item.whole = true
		}
		mistakes = append(mistakes, c.find(item)...)
	}
	return mistakes
}

func (p part) field(key string, value *merge.Fragment) part {
	return part{
		Fragment: value,
		at:       append(slices.Clip(p.at), key),
		keys:     append(slices.Clip(p.keys), key),
		whole:    p.whole,
	}
}

func (p part) item(index int) part {
	return part{
		Fragment: p.Items[index],
		at:       append(slices.Clip(p.at), strconv.Itoa(index)),
		keys:     p.keys,
		whole:    p.whole,
	}
}

func (p part) lacks(key string) Mistake {
	return Mistake{p.at, "a new item needs " + key + " here", append(slices.Clip(p.keys), key)}
}

func (c FragmentCheck) breaksConstraints(p part) []Mistake {
	// A rule may be meant for any cluster, so only what the newest refuses counts.
	r := &report{kind: c.Kind, minor: math.MaxInt, onlyRefusals: true}
	v := &value{report: r, t: p.Type, node: literalPart(p.Fragment)}
	rules := constraintsByModel()[p.Type.Model]

	var mistakes []Mistake
	for _, field := range v.entries() {
		field.checkFormats(rules.formats[field.key], rules.keyFormats[field.key])
	}
	for _, problem := range r.problems {
		keys := problem.Path.MapKeys()
		mistakes = append(mistakes, Mistake{slices.Concat(p.at, keys), problem.Reason, slices.Concat(p.keys, keys)})
	}
	// What the part lacks may come from elsewhere: from the object, if the part is merged
	// into it, or from the controller of a custom kind.
	if !p.whole || !c.Kind.Builtin {
		return mistakes
	}
	for _, key := range rules.required {
		field := p.Get(key)
		isComputed := field != nil && field.Literal == nil
		if !isComputed && v.get(key).blank() {
			mistakes = append(mistakes, p.lacks(key))
		}
	}
	// The checks need every value to be known, and valid by itself.
	allKnown := p.Literal != nil || c.checksLiteralPart
	if !allKnown || mistakes != nil {
		return mistakes
	}
	for _, check := range rules.checks {
		check.run(v)
	}
	for _, problem := range r.problems {
		reason := problem.Reason
		if len(problem.Path) > 0 {
			reason = problem.Error()
		}
		mistakes = append(mistakes, Mistake{p.at, reason, p.keys})
	}
	return mistakes
}

// literalPart returns a fragment without what it computes.
func literalPart(f *merge.Fragment) *jsontree.Node {
	if f.Literal != nil || f.Expr != nil {
		return f.Literal
	}
	if f.Kind == jsontree.Array {
		var items []*jsontree.Node
		for _, item := range f.Items {
			if literal := literalPart(item); literal != nil {
				items = append(items, literal)
			}
		}
		return jsontree.NewArray(items...)
	}
	var members []jsontree.Member
	for _, field := range f.Fields {
		members = append(members, jsontree.Member{Key: field.Key, Value: literalPart(field.Value)})
	}
	return jsontree.NewObject().With(members...)
}

// breaksCRD checks a scalar against its own schema, and a new item for the fields that it requires.
func breaksCRD(p part) []Mistake {
	props := p.Type.OpenAPI
	if props == nil || p.Expr != nil {
		return nil
	}
	var mistakes []Mistake
	for _, key := range props.Required {
		if p.whole && p.Get(key) == nil && props.Properties[key].Default == nil {
			mistakes = append(mistakes, p.lacks(key))
		}
	}
	if p.Scalar == nil {
		return mistakes
	}
	_, validator, err := compileOpenAPI(props)
	if err != nil {
		return nil
	}
	var scalar any
	if err := json.UnmarshalCaseSensitivePreserveInts(p.Scalar.JSON(), &scalar); err != nil {
		return nil
	}
	for _, err := range validation.ValidateCustomResource(nil, scalar, validator) {
		mistakes = append(mistakes, Mistake{p.at, reasonOf(err), p.keys})
	}
	return mistakes
}
