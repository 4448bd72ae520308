package fieldpath

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func items(tests ...Test) Segment { return Segment{Tests: tests} }

func is(value string, field ...string) Test { return Test{field, value} }

var goodPaths = map[string]Path{
	".":                              {},
	"spec.dnsConfig":                 Of("spec", "dnsConfig"),
	".spec":                          Of("spec"),
	`metadata.annotations["a.io/b"]`: Of("metadata", "annotations", "a.io/b"),
	`['a"b']["é\n\"]"]`:              Of(`a"b`, "é\n\"]"),
	`data["0"]`:                      Of("data", "0"),
	"tls[*].hosts":                   {{Key: "tls"}, {}, {Key: "hosts"}},
	"mounts[mountPath=/var/run.d]":   {{Key: "mounts"}, items(is("/var/run.d", "mountPath"))},
	"ports[ port=80, protocol=TCP ]": {{Key: "ports"}, items(is("80", "port"), is("TCP", "protocol"))},
	`drop[=NET_RAW]`:                 {{Key: "drop"}, items(is("NET_RAW"))},
	`args[=--v=2]`:                   {{Key: "args"}, items(is("--v=2"))},
	`env[value="a,b]"]`:              {{Key: "env"}, items(is("a,b]", "value"))},
	`env[value=""]`:                  {{Key: "env"}, items(is("", "value"))},
	"envFrom[secretRef.name=db]":     {{Key: "envFrom"}, items(is("db", "secretRef", "name"))},
}

var badPaths = map[string]error{
	"":                     ErrSyntax,
	"a..b":                 ErrSyntax,
	"a.":                   ErrSyntax,
	"/spec/volumes":        ErrSyntax,
	"annotations.a.io/b":   ErrSyntax,
	"annotations[a.io/b]":  ErrSyntax,
	"a[]":                  ErrSyntax,
	"a[name]":              ErrSyntax,
	"a[name=]":             ErrSyntax,
	"a[name==b]":           ErrSyntax,
	"a[name=b":             ErrSyntax,
	`a["b]`:                ErrSyntax,
	`a['b]`:                ErrSyntax,
	"a[*]b":                ErrSyntax,
	"a[=\xff]":             ErrSyntax,
	`a[""]`:                ErrEmptyKey,
	"containers[0].image":  ErrIndex,
	"containers[-1].image": ErrIndex,
}

func TestParse(t *testing.T) {
	for text, want := range goodPaths {
		got, err := Parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("Parse(%q): %v (-want +got):\n%s", text, err, diff)
		}
	}
	for text, want := range badPaths {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%q): got %v, want %v", text, err, want)
		}
	}
}

func TestCutStopsAfterThePath(t *testing.T) {
	path, rest, err := Cut("env[name=A].value=b=c")
	if path.String() != "env[name=A].value" || rest != "=b=c" || err != nil {
		t.Errorf("got %q, %q, %v", path, rest, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range goodPaths {
		f.Add(text)
	}
	for text := range badPaths {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		again, err := Parse(path.String())
		if diff := cmp.Diff(path, again); err != nil || diff != "" {
			t.Errorf("%q prints as %q, which reads back differently: %v\n%s", text, path, err, diff)
		}
	})
}
