package derive

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// pair is one object, as it is in the two files.
type pair struct {
	beforeSource, afterSource yamlread.Document
	kind                      *kubeschema.Kind
	version                   kubeschema.Version
	// before and after lack whatever differs only because one of them has been through a cluster.
	before, after *jsontree.Node
	// guessed are those of the differences that a user could have made too.
	guessed []fieldpath.Path
	edits   []edit
}

var (
	nameKeys      = []string{"metadata", "name"}
	namespaceKeys = []string{"metadata", "namespace"}
)

// newPair takes two objects that are known to have a kind.
func newPair(catalog *kubeschema.Catalog, before, after yamlread.Document) (*pair, error) {
	gvk, _ := kubeschema.KindOf(before.Value)
	kind := catalog.Kind(gvk.GroupKind())
	p := &pair{beforeSource: before, afterSource: after, kind: kind, version: kind.Version(gvk.Version)}
	p.before = withoutRecords(kubeschema.WithoutBookkeeping(before.Value))
	p.after = withoutRecords(kubeschema.WithoutBookkeeping(after.Value))
	if err := p.matchIdentities(); err != nil {
		return nil, err
	}
	beforeIsServed, afterIsServed := kubeschema.IsServed(before.Value), kubeschema.IsServed(after.Value)
	t := p.version.Type
	switch {
	case beforeIsServed && afterIsServed:
		p.before, p.after = t.WithoutDefaults(p.before, p.after), t.WithoutDefaults(p.after, p.before)
	case beforeIsServed:
		p.before, p.guessed = kind.WithoutAssigned(t, p.before, p.after)
	case afterIsServed:
		p.after, p.guessed = kind.WithoutAssigned(t, p.after, p.before)
	}
	p.before = p.withoutAliases(p.before)
	p.after = p.withoutAliases(p.after)
	if kind.GroupKind == kubeschema.SecretKind {
		p.after = respellSecret(p.after, p.before)
	}
	return p, nil
}

// matchIdentities refuses two objects that are not the same one. A manifest may leave
// its namespace to kubectl, and its name to the API server.
func (p *pair) matchIdentities() error {
	for _, keys := range [][]string{{"kind"}, {"apiVersion"}, namespaceKeys, {"metadata", "generateName"}, nameKeys} {
		was, is := p.before.Get(keys...), p.after.Get(keys...)
		isLeftOpen := slices.Equal(keys, namespaceKeys) || slices.Equal(keys, nameKeys) && p.before.Get("metadata", "generateName") != nil
		switch {
		case was.Text() == is.Text():
		case isLeftOpen && (was.Text() == "" || is.Text() == ""):
			p.after = p.after.Put(keys, was)
		default:
			reason := fmt.Sprintf("it was %.80q and is %.80q; a rule edits an object, and does not make another of it", was.Text(), is.Text())
			return p.refuse(fieldpath.Of(keys...), reason)
		}
	}
	return nil
}

// withoutRecords takes the record of edits out of an object, and out of its templates.
func withoutRecords(value *jsontree.Node) *jsontree.Node {
	if value.Kind() == jsontree.Array {
		items := slices.Clone(value.Items())
		for i, item := range items {
			items[i] = withoutRecords(item)
		}
		return value.WithItems(items)
	}
	var changes []jsontree.Member
	for _, m := range value.Members() {
		edited := withoutRecords(m.Value)
		if annotations := edited.Get("annotations"); m.Key == "metadata" && annotations.Get(v1alpha1.EditsAnnotation) != nil {
			annotations = annotations.With(jsontree.Member{Key: v1alpha1.EditsAnnotation})
			if kubeschema.IsEmptyMap(annotations) {
				annotations = nil
			}
			edited = edited.With(jsontree.Member{Key: "annotations", Value: annotations})
		}
		if edited != m.Value {
			changes = append(changes, jsontree.Member{Key: m.Key, Value: edited})
		}
	}
	if changes == nil {
		return value
	}
	return value.With(changes...)
}

// withoutAliases takes out a pod's serviceAccount if it has a serviceAccountName, since the API server then overwrites it.
func (p *pair) withoutAliases(object *jsontree.Node) *jsontree.Node {
	if !p.kind.HasPod {
		return object
	}
	keys := slices.Concat(p.kind.PodPath, []string{"spec"})
	spec, t := object.Get(keys...), p.version.Type.Child(keys...)
	for _, m := range spec.Members() {
		if alias := t.AliasOf(m.Key); alias != "" && m.Value.Text() != "" && spec.Get(alias) != nil {
			object = object.Put(slices.Concat(keys, []string{alias}), nil)
		}
	}
	return object
}

// respellSecret moves each value of a Secret to data or stringData, whichever another form of it has the key in.
func respellSecret(secret, other *jsontree.Node) *jsontree.Node {
	move := func(from, to string, convert func(*jsontree.Node) (string, bool)) {
		for _, m := range secret.Get(from).Members() {
			isMisplaced := secret.Get(to, m.Key) == nil && other.Get(to, m.Key) != nil && other.Get(from, m.Key) == nil
			if text, ok := convert(m.Value); ok && isMisplaced && m.Value.Kind() == jsontree.String {
				secret = secret.Put([]string{from, m.Key}, nil).Put([]string{to, m.Key}, jsontree.NewString(text))
			}
		}
	}
	move("stringData", "data", func(value *jsontree.Node) (string, bool) {
		return base64.StdEncoding.EncodeToString([]byte(value.Text())), true
	})
	move("data", "stringData", func(value *jsontree.Node) (string, bool) {
		contents, err := base64.StdEncoding.DecodeString(value.Text())
		return string(contents), err == nil && utf8.Valid(contents)
	})
	return secret
}

func (p *pair) name() string { return kubeschema.Name(p.before) }

func (p *pair) namespace() string {
	return cmp.Or(p.before.Get(namespaceKeys...).Text(), p.afterSource.Value.Get(namespaceKeys...).Text())
}

// refuse returns a Refusal at the line of a path in the second file, or else at that of its nearest parent.
func (p *pair) refuse(path fieldpath.Path, reason string) *Refusal {
	var at jsontree.Pointer
	var locator merge.Locator
	t, value := p.version.Type, p.afterSource.Value
	for _, segment := range path {
		token := segment.Key
		if segment.Items() {
			token = strconv.Itoa(locator.Index(t, value, segment))
		}
		t, value = t.At(fieldpath.Path{segment}), value.Child(token)
		if value == nil {
			break
		}
		at = append(at, token)
	}
	return &Refusal{File: p.afterSource.File, Line: p.afterSource.LineOf(at), Object: p.afterSource.ObjectName(), Path: path, Reason: reason}
}
