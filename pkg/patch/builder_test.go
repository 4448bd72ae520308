package patch

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	jsonpatchv4 "gopkg.in/evanphx/json-patch.v4"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

func TestPatch(t *testing.T) {
	a, list := Field("a"), Field("list")
	tests := map[string]struct {
		document string
		edit     func(*Builder)
		want     string
		wantErr  error
	}{
		"leaves below one missing parent are one add": {
			document: `{}`,
			edit:     func(b *Builder) { b.Set(a.Field("b", "c"), 1); b.Append(a.Field("d"), 2) },
			want:     `[{"op":"add","path":"/a","value":{"b":{"c":1},"d":[2]}}]`,
		},
		"a null parent is absent": {
			document: `{"a":null}`,
			edit:     func(b *Builder) { b.Default(a.Field("b"), 1) },
			want:     `[{"op":"add","path":"/a","value":{"b":1}}]`,
		},
		"default keeps zero values": {
			document: `{"a":false,"b":0,"c":""}`,
			edit:     func(b *Builder) { b.Default(a, true); b.Default(Field("b"), 1); b.Default(Field("c"), "x") },
		},
		"keys are escaped": {
			document: `{"a":{"~1/":1}}`,
			edit:     func(b *Builder) { b.Set(a.Field("~1/"), 2); b.Set(a.Field("-"), 3) },
			want:     `[{"op":"replace","path":"/a/~01~1","value":2},{"op":"add","path":"/a/-","value":3}]`,
		},
		"null can be written": {
			document: `{"a":1}`,
			edit:     func(b *Builder) { b.Set(a, nil); b.Set(Field("b"), nil) },
			want:     `[{"op":"replace","path":"/a","value":null},{"op":"add","path":"/b","value":null}]`,
		},
		"edits that cancel out cost nothing": {
			document: `{"a":1,"list":[1]}`,
			edit:     func(b *Builder) { b.Remove(a); b.Set(a, 1); b.Append(list, 2); b.Remove(list.Index(1)) },
		},
		"indices follow inserts and removals": {
			document: `{"list":[{"n":0},{"n":1},{"n":2}]}`,
			edit: func(b *Builder) {
				b.Remove(list.Index(1))
				b.Insert(list, 0, "first")
				b.Set(list.Index(2).Field("n"), 9)
			},
			want: `[{"op":"add","path":"/list/0","value":"first"},{"op":"remove","path":"/list/2"},{"op":"replace","path":"/list/2/n","value":9}]`,
		},
		"removing what is absent creates nothing": {
			document: `{}`,
			edit:     func(b *Builder) { b.Remove(a.Field("b", "c")); b.Remove(list.Index(3)) },
		},
		"large integers keep every digit": {
			document: `{"a":9007199254740992}`,
			edit:     func(b *Builder) { b.Set(a, int64(9007199254740993)) },
			want:     `[{"op":"replace","path":"/a","value":9007199254740993}]`,
		},
		"a scalar is no parent":   {document: `{"a":1}`, edit: func(b *Builder) { b.Set(a.Field("b"), 1) }, wantErr: ErrShape},
		"a map is no list":        {document: `{"a":{}}`, edit: func(b *Builder) { b.Append(a, 1) }, wantErr: ErrShape},
		"an item is not invented": {document: `{}`, edit: func(b *Builder) { b.Set(list.Index(0), 1); b.Remove(a) }, wantErr: ErrIndex},
		"an empty key":            {document: `{}`, edit: func(b *Builder) { b.Set(Field("", "b"), 1) }, wantErr: ErrPath},
		"the empty path":          {document: `{}`, edit: func(b *Builder) { b.Set(Field(), 1) }, wantErr: ErrPath},
		"an empty document":       {edit: func(b *Builder) { b.Set(a, 1) }, wantErr: io.ErrUnexpectedEOF},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			b := New([]byte(test.document))
			test.edit(b)
			if got, err := b.Patch(); string(got) != test.want || !errors.Is(err, test.wantErr) {
				t.Errorf("got %s, %v; want %s, %v", got, err, test.want, test.wantErr)
			}
		})
	}
}

// The API server's applier must turn the original into what a plain slice holds
// after the same edits, in no more operations than there were edits.
func TestListEditsMatchASlice(t *testing.T) {
	type item struct{ N int }
	type document struct{ List []item }
	property.Check(t, 300, func(t *rapid.T) {
		items := rapid.Custom(func(t *rapid.T) item { return item{rapid.IntRange(0, 3).Draw(t, "n")} })
		model := rapid.SliceOfN(items, 1, 5).Draw(t, "list")
		original, _ := json.Marshal(document{model})
		b, list, edits := New(original), Field("List"), rapid.IntRange(1, 8).Draw(t, "edits")
		for range edits {
			i, value := rapid.IntRange(0, len(model)).Draw(t, "index"), items.Draw(t, "item")
			switch choice := rapid.IntRange(0, 2).Draw(t, "edit"); {
			case choice == 0 || i == len(model):
				model = slices.Insert(model, i, value)
				b.Insert(list, i, value)
			case choice == 1:
				model = slices.Delete(model, i, i+1)
				b.Remove(list.Index(i))
			default:
				model[i] = value
				b.Set(list.Index(i).Field("N"), value.N)
			}
		}
		text, err := b.Patch()
		if text == nil {
			text = []byte("[]")
		}
		operations, decodeErr := jsonpatchv4.DecodePatch(text)
		patched, applyErr := operations.Apply(original)
		var got document
		if err := errors.Join(err, decodeErr, applyErr, json.Unmarshal(patched, &got)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(model, got.List); diff != "" || len(operations) > edits {
			t.Fatalf("%d edits gave %s (-want +got):\n%s", edits, text, diff)
		}
	})
}
