package merge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Builder checks JSON against a type and makes a Fragment of it.
type Builder struct {
	// Report receives every problem. A Fragment with one must not be used.
	Report func(at jsontree.Pointer, err error)
	// Compile, if set, is called for each expression. Without it, ComputedKey
	// is a key like any other: what came from an object is never evaluated.
	Compile func(source string, want *kubeschema.Type) (*celenv.Expression, error)
	// Spelling, if set, returns an unquoted scalar as its file has it.
	Spelling func(at jsontree.Pointer) string
}

// Build returns the fragment for value, which was found at the given place.
func (b Builder) Build(value *jsontree.Node, t *kubeschema.Type, at jsontree.Pointer) *Fragment {
	if t.Identity != nil && t.Identity.Inferred {
		// What a rule does to a list must not depend on a guess, nor on where the rule has its pod template.
		t = t.AsOneValue()
	}
	f := &Fragment{Type: t, Kind: value.Kind()}
	var err error
	switch {
	case value.IsNull():
		err = errors.New("null is not a value; to delete a field, use remove")
	case b.Compile != nil && value.Get(ComputedKey) != nil:
		f.Expr, err = b.expression(value, t)
	case value.IsScalar():
		err = b.scalar(f, value, at)
	case !t.Admits(value.Kind()):
		err = b.mismatch(value, t)
	case value.Kind() == jsontree.Array:
		b.list(f, value, at)
	default:
		b.object(f, value, at)
	}
	if err != nil {
		b.Report(at, err)
	}
	return f
}

func (b Builder) scalar(f *Fragment, value *jsontree.Node, at jsontree.Pointer) error {
	scalar, err := f.Type.Scalar(value, b.spelling(at))
	f.Kind = scalar.Kind()
	f.Scalar = scalar
	f.Literal = scalar
	if err != nil {
		return err
	}
	return f.Type.CheckAvailable(scalar.Text())
}

func (b Builder) mismatch(value *jsontree.Node, t *kubeschema.Type) error {
	// A map of one key, where a scalar is wanted, is most likely an expression whose key is misspelt.
	if b.Compile != nil && len(value.Members()) == 1 && t.Shape != kubeschema.List {
		return fmt.Errorf("%w; a computed value is written {%s: ...}", t.Mismatch(value), ComputedKey)
	}
	return t.Mismatch(value)
}

func (b Builder) spelling(at jsontree.Pointer) string {
	if b.Spelling == nil {
		return ""
	}
	return b.Spelling(at)
}

func (b Builder) expression(value *jsontree.Node, t *kubeschema.Type) (*celenv.Expression, error) {
	source := value.Get(ComputedKey)
	if len(value.Members()) > 1 {
		return nil, fmt.Errorf("%s must be the only key of its map", ComputedKey)
	}
	if source.Kind() != jsontree.String {
		return nil, fmt.Errorf("%s wants an expression in a string, got %s; quote it", ComputedKey, kubeschema.Describe(source))
	}
	return b.Compile(source.Text(), t)
}

func below(at jsontree.Pointer, token string) jsontree.Pointer { return append(slices.Clip(at), token) }

func (b Builder) object(f *Fragment, value *jsontree.Node, at jsontree.Pointer) {
	var literals []jsontree.Member
	for _, m := range value.Members() {
		t, err := f.Type.Lookup(m.Key)
		if err == nil {
			err = f.Type.CheckKey(m.Key)
		}
		if err != nil {
			b.Report(below(at, m.Key), err)
			continue
		}
		// The value is still checked, so that a mistake in it is found on any cluster.
		if err := f.Type.CheckAvailable(m.Key); err != nil {
			b.Report(below(at, m.Key), err)
		}
		field := Field{m.Key, b.Build(m.Value, t, below(at, m.Key))}
		f.Fields = append(f.Fields, field)
		if field.Value.Literal != nil {
			literals = append(literals, jsontree.Member{Key: m.Key, Value: field.Value.Literal})
		}
	}
	literal := jsontree.NewObject(literals...)
	if len(literals) == len(value.Members()) {
		f.Literal = literal
	}
	for _, m := range literals {
		if rival := rivalIn(f.Type, m.Key, literal); rival != "" && !f.Type.Drops(m.Key, m.Value) {
			b.Report(below(at, m.Key), fmt.Errorf("%s and this %s exclude each other", m.Key, rival))
			break
		}
	}
}

// defiesIdentity reports whether a rule's list is a valid one whose items cannot
// be told apart. There is no merging such a list, so it is written whole.
func defiesIdentity(t *kubeschema.Type, list *jsontree.Node) bool {
	if t.Identity == nil || !t.Identity.Loose {
		return false
	}
	seen := map[string]bool{}
	for _, item := range list.Items() {
		if item.Get(ComputedKey) != nil {
			continue
		}
		id := t.Identity.Of(item)
		repeats := seen[id] && !t.Identity.MayRepeat
		// A CRD may let an item go without a key that the built-in list requires.
		lacksKey := t.OpenAPI != nil && missingKey(t.Identity, item) != ""
		if repeats || lacksKey {
			return true
		}
		seen[id] = true
	}
	return false
}

func (b Builder) list(f *Fragment, value *jsontree.Node, at jsontree.Pointer) {
	if b.Compile != nil && defiesIdentity(f.Type, value) {
		f.Type = f.Type.AsOneValue()
	}
	var literals []*jsontree.Node
	seen := map[string]bool{}
	for i, raw := range value.Items() {
		at := below(at, strconv.Itoa(i))
		item := b.Build(raw, f.Type.Item(), at)
		f.Items = append(f.Items, item)
		if item.Literal != nil {
			literals = append(literals, item.Literal)
		}
		identity := f.Type.Identity
		if identity == nil || item.Expr != nil || raw.Kind() != jsontree.Object {
			continue
		}
		if key := missingKey(identity, raw); key != "" {
			b.Report(at, fmt.Errorf("an item of this list is known by its %s, which is missing", key))
			continue
		}
		// A repeat is a mistake in a rule's own text, but not in a list that an expression took from the object.
		if b.Compile == nil || item.Literal == nil || identity.MayRepeat {
			continue
		}
		id := identity.Of(item.Literal)
		if seen[id] {
			b.Report(at, fmt.Errorf("%s is in this list twice", ItemSegment(f.Type, item.Literal)))
		}
		seen[id] = true
	}
	if len(literals) == len(f.Items) {
		f.Literal = jsontree.NewArray(literals...)
	}
}

// missingKey names a key of the identity that the item needs and lacks.
func missingKey(identity *kubeschema.Identity, item *jsontree.Node) string {
	for _, key := range identity.Keys {
		inComputedParent := item.Get(key.Path[0], ComputedKey) != nil
		if !key.Optional && !inComputedParent && item.Get(key.Path...).IsNull() {
			return strings.Join(key.Path, ".")
		}
	}
	return ""
}
