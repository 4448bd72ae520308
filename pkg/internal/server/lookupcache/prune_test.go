package lookupcache

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var catalog = kubeschema.NewCatalog()

// lookupOf returns a lookup of a core kind. Its target is NAMESPACE/NAME, where either may be empty.
func lookupOf(t *testing.T, kind, target string, reads ...string) *rule.Lookup {
	t.Helper()
	lookup := &rule.Lookup{Kind: catalog.Kind(kubeschema.GroupKind{Kind: kind})}
	lookup.Namespace, lookup.Name, _ = strings.Cut(target, "/")
	for _, read := range reads {
		path, err := fieldpath.Parse(read)
		testenv.Must(t, err)
		lookup.Reads = append(lookup.Reads, path)
	}
	return lookup
}

func TestPruningKeepsWhatIsRead(t *testing.T) {
	const (
		metadata = `"metadata":{"name":"a","resourceVersion":"7","labels":{"l":"1"},"annotations":{"x/y":"\u003c","copy":"secret"}}`
		rest     = `"data":{"k":"v","q\"":"w"},"list":[{"a":1,"b":2}],"none":null,"raw":{"d":1,"d":2}`
		object   = `{"kind":"PartialObjectMetadata","apiVersion":"meta.k8s.io/v1",` + metadata + `,` + rest + `}`
	)
	for _, c := range []struct{ kind, reads, want string }{
		{"ConfigMap", ``, `{}`},
		{"ConfigMap", `.`, `{"apiVersion":"v1","kind":"ConfigMap",` + metadata + `,` + rest + `}`},
		{"ConfigMap", `kind data.k`, `{"kind":"ConfigMap","data":{"k":"v"}}`},
		{"ConfigMap", `data.k data`, `{"data":{"k":"v","q\"":"w"}}`},
		{"ConfigMap", `data['q"'] metadata.annotations["x/y"]`, `{"metadata":{"annotations":{"x/y":"\u003c"}},"data":{"q\"":"w"}}`},
		{"ConfigMap", `data.absent absent.too`, `{"data":{}}`},
		{"ConfigMap", `list[*].a none.below`, `{"list":[{"a":1,"b":2}],"none":null}`},
		{"Secret", `.`, `{"metadata":{"name":"a","resourceVersion":"7","labels":{"l":"1"}}}`},
		{"Secret", `metadata`, `{"metadata":{"name":"a","resourceVersion":"7","labels":{"l":"1"}}}`},
		{"Secret", `data metadata.annotations metadata.labels.l`, `{"metadata":{"labels":{"l":"1"}}}`},
	} {
		lookup := lookupOf(t, c.kind, "/", strings.Fields(c.reads)...)
		p := pruner{selection: &selection{source: sourceOf(lookup), fields: fieldsOf(lookup)}}
		got, err := p.prune([]byte(object))
		if err != nil || string(got) != c.want {
			t.Errorf("%s of a %s: got %s, %v, want %s", c.reads, c.kind, got, err, c.want)
		}
		if c.kind == "Secret" && !p.fields.onlyMetadata() {
			t.Errorf("%s: more than a Secret's metadata would be fetched", c.reads)
		}
	}
}

func TestTheScopeThatAnswersKeepsWhatEveryLookupOfTheObjectReads(t *testing.T) {
	targets := []string{"/", "a/", "b/", "/x", "/y", "a/x", "a/y", "b/x"}
	for chosen := 1; chosen < 1<<len(targets); chosen++ {
		var lookups []*rule.Lookup
		for i, target := range targets {
			if chosen&(1<<i) != 0 {
				lookups = append(lookups, lookupOf(t, "ConfigMap", target, "data['"+target+"']"))
			}
		}
		kept := map[scope]*fields{}
		for source, fields := range needsOf(lookups) {
			kept[source.scope] = fields
		}
		for _, object := range []objectName{{"a", "x"}, {"a", "y"}, {"b", "x"}, {"b", "y"}, {"a", "z"}, {"c", "x"}} {
			var answer *fields
			for _, scope := range scopesOf(lookups[0].Kind.GroupKind, object) {
				if answer == nil {
					answer = kept[scope]
				}
			}
			for _, lookup := range lookups {
				canName := (lookup.Namespace == "" || lookup.Namespace == object.Namespace) && (lookup.Name == "" || lookup.Name == object.Name)
				if canName && !answer.covers(fieldsOf(lookup)) {
					t.Fatalf("with the lookups %08b, %v lacks %v", chosen, object, lookup.Reads)
				}
			}
		}
	}
}

func TestReadingOneObjectWholeDoesNotWidenTheOthers(t *testing.T) {
	all := lookupOf(t, "ConfigMap", "/", "data.k")
	needs := needsOf([]*rule.Lookup{all, lookupOf(t, "ConfigMap", "a/x", "."), lookupOf(t, "ConfigMap", "/y", ".")})
	if !needs[sourceOf(all)].equal(fieldsOf(all)) {
		t.Error("every ConfigMap would be kept whole")
	}
}
