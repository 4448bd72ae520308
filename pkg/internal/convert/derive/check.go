package derive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// checkAfter refuses a pair whose edits make an object that the API server would not take.
// What was wrong before is no rule's business.
func (p *pair) checkAfter(ctx context.Context) error {
	t := p.version.Type
	if at, err := p.firstMisfit(t, p.before, p.after, nil); err != nil {
		path := merge.PathOf(t, p.after, at)
		if kubeschema.IsConfidential(p.kind.GroupKind, path) {
			err = errors.New("want a string, which under data must be base64")
		}
		return p.refuse(path, err.Error())
	}
	write := validity.Write{Kind: p.kind, Version: p.version, Object: p.before, CRDs: new(validity.CRDValidators)}
	problems := write.Problems(ctx, p.after)
	if len(problems) == 0 {
		return ctx.Err()
	}
	reason := problems[0].Reason
	if p.kind.GroupKind == kubeschema.SecretKind {
		reason = problems[0].Redacted
	}
	return p.refuse(problems[0].Path, reason+"; no rule makes an object that is not valid")
}

// firstMisfit returns the first new value that its type does not allow, and why.
func (p *pair) firstMisfit(t *kubeschema.Type, before, after *jsontree.Node, at jsontree.Pointer) (jsontree.Pointer, error) {
	switch {
	case after.IsNull() || after.IsScalar() && jsontree.Equal(before, after):
		return nil, nil
	case after.IsScalar():
		return at, p.checkScalar(t, after, at)
	case !t.Admits(after.Kind()) && before.Kind() != after.Kind():
		return at, t.Mismatch(after)
	}
	for _, m := range after.Members() {
		below := append(slices.Clip(at), m.Key)
		if err := checkKey(t, m.Key); err != nil && !m.Value.IsNull() && !jsontree.Equal(before.Get(m.Key), m.Value) {
			return below, err
		}
		if rival := rivalOf(t, m.Key, after); rival != "" && isVoid(t, m.Key, before.Get(m.Key)) {
			return below, fmt.Errorf("this and %s exclude each other; take one out", rival)
		}
		if at, err := p.firstMisfit(t.Child(m.Key), before.Get(m.Key), m.Value, below); err != nil {
			return at, err
		}
	}
	if after.Kind() != jsontree.Array {
		return nil, nil
	}
	for i, index := range t.PairItems(after, before) {
		var earlier *jsontree.Node
		if index != jsontree.Unpaired {
			earlier = before.Items()[index]
		}
		below := append(slices.Clip(at), strconv.Itoa(i))
		if after.Items()[i].IsNull() && !jsontree.Equal(earlier, after.Items()[i]) {
			return below, errors.New("a rule cannot write null; take the item out")
		}
		if at, err := p.firstMisfit(t.Item(), earlier, after.Items()[i], below); err != nil {
			return at, err
		}
	}
	return nil, nil
}

func checkKey(t *kubeschema.Type, key string) error {
	if _, err := t.Lookup(key); err != nil {
		return err
	}
	return t.CheckKey(key)
}

// rivalOf names a field of a map that may not be there beside the one at a key, or returns "".
func rivalOf(t *kubeschema.Type, key string, object *jsontree.Node) string {
	for _, rival := range t.Rivals(key) {
		if rival != key && !isVoid(t, key, object.Get(key)) && !isVoid(t, rival, object.Get(rival)) {
			return rival
		}
	}
	return ""
}

// checkScalar is stricter than a rule, which may have a number for a string.
func (p *pair) checkScalar(t *kubeschema.Type, value *jsontree.Node, at jsontree.Pointer) error {
	if _, err := t.Scalar(value, p.afterSource.Spelling(at)); err != nil {
		return err
	}
	if !t.Admits(value.Kind()) {
		return fmt.Errorf("%w; quote it", t.Mismatch(value))
	}
	return nil
}
