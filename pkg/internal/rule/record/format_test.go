package record

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var deployment = kubeschema.NewCatalog().Kind(kubeschema.GroupKind{Group: "apps", Kind: "Deployment"})

func readFixture(tb testing.TB, name string) *jsontree.Node {
	tb.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	data, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		tb.Fatal(err)
	}
	object, err := jsontree.Parse(data)
	if err != nil {
		tb.Fatal(err)
	}
	return object
}

func fixtureRecords(tb testing.TB) []string {
	stored := readFixture(tb, "v1-stored.yaml")
	return []string{annotationOf(stored), annotationOf(deployment.Pod(stored))}
}

func ownOf(object *jsontree.Node) *jsontree.Node {
	history := Read(Write{Kind: deployment, Version: "v1", Object: object})
	return history.TakeOut(func(Undone) bool { return false }).Object
}

func TestVersion1LeadsBackToTheManifest(t *testing.T) {
	got, want := ownOf(readFixture(t, "v1-stored.yaml")), readFixture(t, "v1-manifest.yaml")
	if !jsontree.Equal(got, want) {
		t.Errorf("the user's own object is\n%s\nwant\n%s", got.JSON(), want.JSON())
	}
}

func TestVersion1IsWrittenAsItWas(t *testing.T) {
	for _, text := range fixtureRecords(t) {
		record, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(text, record.Encode(MaxSize)); diff != "" {
			t.Errorf("(-read +written):\n%s", diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	withEdit := func(edit string) string { return `{"version":1,"rules":[{"name":"a","edits":[` + edit + `]}]}` }
	for text, want := range map[string]string{
		``:                             "unexpected end",
		`[]`:                           "cannot unmarshal",
		`{"rules":[]}`:                 "version is 0",
		`{"version":2}`:                "version is 2",
		strings.Repeat(" ", MaxSize+1): "more than 32768 bytes",
		`{"version":1,"rules":[{"name":"a\nb"}]}`:             "name is not valid",
		withEdit(`{"path":"a"}`):                              "needs a path, and was or value",
		withEdit(`{"path":"a","was":null}`):                   "needs a path, and was or value",
		withEdit(`{"path":".","value":1}`):                    "needs a path",
		withEdit(`{"path":"a[0]","value":1}`):                 "never by index",
		withEdit(`{"path":"a#1","value":1}`):                  fieldpath.ErrSyntax.Error(),
		withEdit(`{"path":"a[*]#","value":1}`):                fieldpath.ErrSyntax.Error(),
		withEdit(`{"path":"a[*]","was":1,"after":"b"}`):       "one list item",
		withEdit(`{"path":"a","was":{"same":1,"same":true}}`): "duplicate",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: error = %v, want %q", text, err, want)
		}
	}
}

func TestParseIgnoresFieldsOfALaterRelease(t *testing.T) {
	record, err := Parse(`{"version":1,"new":1,"rules":[{"name":"a","new":1,"edits":[{"path":"b","value":1,"new":1}]}]}`)
	if err != nil || len(record.Edits) != 1 {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestEncodeListsTheLargestRulesByNameAlone(t *testing.T) {
	sized := func(rule string, size int) Edit {
		return Edit{Author: Author{Rule: rule}, Path: fieldpath.Of("a"), Value: jsontree.NewString(strings.Repeat("x", size))}
	}
	record := Record{Kind: "K", Edits: []Edit{sized("small", 10), sized("large", 1000), sized("medium", 100), sized("large", 10)}}
	for limit, want := range map[int]string{
		2000: "4 edits, []",
		1000: "2 edits, [large]",
		200:  "1 edits, [large medium]",
		100:  "0 edits, [large medium small]",
		70:   "0 edits, [large medium]",
	} {
		text := record.Encode(limit)
		read, err := Parse(text)
		var unlisted []string
		for _, author := range read.Unlisted {
			unlisted = append(unlisted, author.Rule)
		}
		if got := fmt.Sprint(len(read.Edits), " edits, ", unlisted); err != nil || got != want || len(text) > limit {
			t.Errorf("in %d bytes: %s has %s (%v), want %s", limit, text, got, err, want)
		}
	}
	for _, limit := range []int{-1, 0, 40} {
		if text := record.Encode(limit); text != "" {
			t.Errorf("in %d bytes: got %s, want no record", limit, text)
		}
	}
}

// Whatever is read can be written and read again, within any limit, and can be taken out of an object.
func FuzzParse(f *testing.F) {
	for _, text := range fixtureRecords(f) {
		f.Add(text, 500)
	}
	stored := readFixture(f, "v1-stored.yaml").JSON()
	f.Fuzz(func(t *testing.T, text string, limit int) {
		record, err := Parse(text)
		if err != nil {
			return
		}
		limit %= MaxSize
		if written := record.Encode(limit); written != "" {
			again, err := Parse(written)
			if err != nil || len(written) > limit || again.Encode(limit) != written {
				t.Fatalf("in %d bytes, %s was written as %s, and that as %s: %v", limit, text, written, again.Encode(limit), err)
			}
		}

		object, _ := jsontree.Parse(stored)
		object = object.Put(deployment.PodPath, withAnnotation(deployment.Pod(object), jsontree.NewString(text)))
		own := ownOf(withAnnotation(object, jsontree.NewString(text)))
		if _, err := jsontree.Parse(own.JSON()); err != nil || kubeschema.Name(own) != "web" {
			t.Fatalf("%s leads to %s: %v", text, own.JSON(), err)
		}
	})
}
