package celenv

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func withText(object *jsontree.Node, key, text string) *jsontree.Node {
	return object.With(jsontree.Member{Key: key, Value: jsontree.NewString(text)})
}

func TestFunctionsOnAnObjectsValues(t *testing.T) {
	object := parse(t, `{
		"words": ["b", "a", "b"], "numbers": [3, 1, 2], "empty": [], "nested": [[1], [], [2, [3]]],
		"items": [{"name": "b", "gone": null}, {"name": "a"}, {"name": "b"}],
		"host": "a.old.example", "memory": "1Gi", "cpu": 2,
		"json": "{\"a\": [1, 2.5, \"x\"], \"b\": null}", "yaml": "base: &b {on: yes}\nmore: {<<: *b, size: 0x10}\n"
	}`)
	for source, want := range map[string]string{
		`regex.replace(object.host, r'^(\w+)\.old', r'\1.new')`: `"a.new.example"`,
		`regex.replace(object.host, r'\.', '-', 1)`:             `"a-old.example"`,
		`regex.extract(object.host, r'\.(\w+)')`:                `"old"`,
		`regex.extractAll(object.host, r'\w+')`:                 `["a","old","example"]`,

		"object.words.sort()":                           `["a","b","b"]`,
		"(object.numbers + [0]).sort()":                 `[0,1,2,3]`,
		"object.empty.sort().distinct().flatten()":      `[]`,
		"object.items.sortBy(i, i.name)[0]":             `{"name":"a"}`,
		"object.words.distinct()":                       `["b","a"]`,
		"object.items.distinct()":                       `[{"name":"b"},{"name":"a"}]`,
		"(object.items + [{'name': 'a'}]).distinct()":   `[{"name":"b"},{"name":"a"}]`,
		"object.items.slice(1, 2).map(i, i.name)":       `["a"]`,
		"object.items.reverse().transformList(i, v, v)": `[{"name":"b"},{"name":"a"},{"name":"b"}]`,
		"object.nested.flatten()":                       `[1,2,[3]]`,
		"object.nested.flatten(9223372036854775807)":    `[1,2,3]`,
		"[object.items, object.items].flatten().size()": `6`,
		"lists.range(3)":                                `[0,1,2]`,

		"math.greatest(object.numbers)":  `3`,
		"math.least(object.cpu, 5, 7)":   `2`,
		"math.greatest(object.cpu, 2.5)": `2.5`,
		"int(math.ceil(2.1))":            `3`,

		"base64.encode(bytes(object.memory))": `"MUdp"`,
		"string(base64.decode('MUdp'))":       `"1Gi"`,
		"sha256('abc')":                       `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`,

		"json.unmarshal(object.json)":             `{"a":[1,2.5,"x"]}`,
		"json.unmarshal(object.json).a[0] + 1":    `2`,
		"has(json.unmarshal(object.json).b)":      `false`,
		"json.unmarshal('null') == null":          `true`,
		"yaml.parse(object.yaml).more":            `{"size":16,"true":true}`,
		"yaml.parse(object.json).?c.orValue(1)":   `1`,
		"yaml.parse('# nothing') == null":         `true`,
		"yaml.parse('---\\n[b, a]\\n---').sort()": `["a","b"]`,

		"quantity(object.memory).add(quantity('512Mi'))": `"1536Mi"`,
		"{'cpu': quantity(object.cpu).sub(1)}":           `{"cpu":"1"}`,
		"[quantity('0.5'), quantity('0e9999')]":          `["500m","0"]`,
		"optional.of(quantity('1000k'))":                 `"1M"`,
		"isQuantity('1234e5678901')":                     `true`,

		"images.path('nginx:1')":                                                `"nginx"`,
		"images.path('library/nginx')":                                          `"library/nginx"`,
		"images.path('docker.io/nginx')":                                        `"nginx"`,
		"images.path('index.docker.io/library/nginx')":                          `"library/nginx"`,
		"images.path('r.example:5000/library/web:web')":                         `"library/web"`,
		"images.path('bitnami/redis:7@sha256:" + strings.Repeat("0", 64) + "')": `"bitnami/redis"`,

		"cel.bind(w, object.words, w + w.slice(0, 1))":               `["b","a","b","b"]`,
		"cel.bind(unused, object.absent, 1)":                         `1`,
		"cel.bind(a, object.empty, [dyn(a + [1]), dyn(a + [2]), a])": `[[1],[2],[]]`,
		"cel.bind(a, object.empty, [1, 2].map(n, a + [n]))":          `[[1],[2]]`,
		"cel.bind(a, object.empty, [a].map(b, b + [1] + b))":         `[[1]]`,
		"cel.bind(regex, 'old', regex.replace('old', regex, ''))":    `""`,

		// These loaded before there was a function regex.replace.
		"object.words.map(regex, regex.replace('b', 'c'))":                            `["c","a","c"]`,
		"object.words.transformList(i, regex, regex.replace('b', 'c', object.cpu))":   `["c","a","c"]`,
		"object.?host.optMap(regex, ['.'].map(d, regex.replace(d, '')))":              `["aoldexample"]`,
		"object.items.map(json, json.name) + object.items.map(math, math.name + '1')": `["b","a","b","b1","a1","b1"]`,
	} {
		got, err := evaluatorOf(object).Value(t.Context(), untyped(t, source), nil)
		if err != nil || string(got.JSON()) != want {
			t.Errorf("%s: got %s, %v; want %s", source, got.JSON(), err, want)
		}
	}
}

func TestWhereAQuantityFits(t *testing.T) {
	quantity := &kubeschema.Type{Shape: kubeschema.Quantity}
	for _, test := range []struct {
		source string
		want   *kubeschema.Type
		fits   bool
	}{
		{"quantity('1')", quantity, true},
		{"quantity('1')", &kubeschema.Type{Shape: kubeschema.String}, true},
		{"quantity('1')", &kubeschema.Type{Shape: kubeschema.IntOrString}, true},
		{"{'cpu': quantity('1')}", &kubeschema.Type{Shape: kubeschema.Map, Elem: quantity}, true},
		{"[quantity('1')]", &kubeschema.Type{Shape: kubeschema.List, Elem: quantity}, true},
		{"quantity('1')", &kubeschema.Type{Shape: kubeschema.Int}, false},
		{"quantity('1')", &kubeschema.Type{Shape: kubeschema.Map, Elem: quantity}, false},
		{"semver('1.0.0')", quantity, false},
	} {
		if _, err := Compile(test.source, Scope{}, test.want); (err == nil) != test.fits {
			t.Errorf("%s as %s: got %v", test.source, test.want.Shape, err)
		}
	}
}

func TestBadLiteralPatternDoesNotLoad(t *testing.T) {
	_, err := Compile("regex.replace('a', '(', '')", Scope{}, kubeschema.Untyped)
	if err == nil || !strings.Contains(err.Error(), "missing closing )") {
		t.Errorf("got %v", err)
	}
}

func TestRedactedErrorsOfAddedFunctions(t *testing.T) {
	object := parse(t, `{"word":"hunter2","bad":"hunter2 (\\","twice":"{\"hunter2\":1,\"hunter2\":2}","alias":"*hunter2","list":["hunter2",1]}`)
	object = withText(object, "deep", strings.Repeat("[", 2000)+strings.Repeat("]", 2000))
	for source, want := range map[string]string{
		"json.unmarshal(object.word)":             notJSON,
		"json.unmarshal(object.twice)":            notJSON,
		"json.unmarshal(object.deep)":             notJSON,
		"yaml.parse(object.alias)":                notYAML,
		"yaml.parse(object.deep)":                 notYAML,
		"yaml.parse('a\\n---\\n' + object.word)":  notYAML,
		"string(base64.decode(object.bad))":       "illegal base64 data",
		"regex.replace('a', object.bad, '')":      "error parsing regexp",
		"regex.replace('a', 'a', object.bad)":     "invalid replacement string",
		"images.path(object.bad)":                 notAnImage,
		"object.list.sort()":                      "list elements must have the same type",
		"object.list.slice(0, 99999999)":          "cannot slice",
		"lists.range(-1)":                         "a function cannot use its argument",
		"quantity('1000E')":                       "the result holds a quantity beyond",
		"object.word.sort()":                      "no such overload",
		"object.word.flatten(object.word)":        "no such overload",
		"object.absent.distinct()":                "no such key: absent",
		"sha256(object.list)":                     "no such overload",
		"json.unmarshal(object.list)":             "no such overload",
		"cel.bind(a, object.list, a + dyn(true))": "no such overload",
	} {
		_, err := evaluatorOf(object).Value(t.Context(), untyped(t, source), nil)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%s: got %v", source, err)
		}
		if got := failure.Redacted(); strings.Contains(got, "hunter2") || !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want it to start with %q", source, got, want)
		}
	}
}

// doubled returns an expression in which l is the object's list, added to itself so many times.
func doubled(times int, body string) string {
	return "cel.bind(l, object.list, " + strings.Repeat("cel.bind(l, l + l, ", times) + body + strings.Repeat(")", times+1)
}

// Each of these calls would take minutes or gigabytes if it were made.
func TestAddedCallThatIsOverTheLimitIsNotMade(t *testing.T) {
	object := withText(numbers(t, 200000), "text", strings.Repeat("a", 300000))
	for _, source := range []string{
		"lists.range(9223372036854775807)",
		"object.list.distinct()",
		"lists.range(10000).map(i, object.list).flatten()",
		"lists.range(600).map(i, object.list).distinct()",
		"cel.bind(t, object.text, lists.range(50000).map(i, t).sort())",
		"cel.bind(t, object.text, lists.range(50000).sortBy(i, t))",
		doubled(20, "l.reverse()"),
		doubled(20, "l.slice(0, size(l))"),
		doubled(20, "math.greatest(l)"),
		doubled(30, "sets.contains(l, l)"),
		"regex.replace(object.text, '', object.text)",
		`regex.replace(object.text, '(.*)', object.text.replace('a', r'\1'))`,
		"regex.replace(object.text, 'a*b|a', '')",
		"regex.extractAll(object.text, 'a*b|a')",
		"regex.extract(object.text, '[ab]{1000}[ac]{1000}d')",
		"regex.extract('a', object.text)",
		"yaml.parse(object.text)",
		"quantity('1e999999999').add(1)",
		"isQuantity('1e-999999999')",
	} {
		if _, err := evaluatorOf(object).Value(t.Context(), untyped(t, source), nil); !errors.Is(err, ErrCost) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestAddedCallsAreChargedByTheirArguments(t *testing.T) {
	object := withText(numbers(t, 1000), "text", strings.Repeat("1111", 2500))
	for _, call := range []string{
		"object.list.sort()", "object.list.distinct()", "object.list.reverse()", "object.list.slice(0, 1000)",
		"[object.list].flatten()", "lists.range(1000)", "math.least(object.list)", "math.greatest(object.list)",
		"sha256(object.text)", "base64.decode(object.text)", "base64.encode(bytes(object.text))",
		"json.unmarshal(object.text)", "yaml.parse(object.text)", "regex.extract(object.text, '2')",
		"regex.extractAll(object.text, '2')", "regex.replace(object.text, '2', '')",
	} {
		evaluator := evaluatorOf(object)
		_, err := evaluator.Value(t.Context(), untyped(t, "["+call+"].size()"), nil)
		if err != nil || evaluator.Budget.spent < 1000 {
			t.Errorf("%s: cost %d, %v", call, evaluator.Budget.spent, err)
		}
	}
}

// A function that comes in with a new version of a library must be given a cost.
func TestEveryAddedFunctionHasACost(t *testing.T) {
	env, err := baseEnv()
	if err != nil {
		t.Fatal(err)
	}
	native := environment.MustBaseEnvSet(Compatibility).NewExpressionsEnv()
	for name := range env.Functions() {
		takesOneValue := strings.HasPrefix(name, "math.") || strings.HasPrefix(name, OwnFunctions)
		if !native.HasFunction(name) && ownCosts[name] == nil && !takesOneValue {
			t.Errorf("%s has no cost", name)
		}
	}
	for name := range ownCosts {
		if native.HasFunction(name) || !env.HasFunction(name) {
			t.Errorf("%s is not an added function", name)
		}
	}
}

func TestMeterFindsTheMatchesThatRegexpFinds(t *testing.T) {
	for _, pattern := range []string{"", "^", "$", "(?m)^", `\b`, "^a", "a", "é", `\w+`, ".", `\Qa`, "(?i)A|b"} {
		for _, text := range []string{"", "a", "aaa", "a éé\nab a"} {
			_, got := meterFor(pattern).findAll(text)
			if want := len(regexp.MustCompile(pattern).FindAllStringIndex(text, -1)); got != want {
				t.Errorf("%q in %q: got %d matches, want %d", pattern, text, got, want)
			}
		}
	}
}

func TestLongTextWithManyMatchesIsAffordable(t *testing.T) {
	object := withText(parse(t, "{}"), "text", strings.Repeat("server a.old.example;\n", 10000))
	if _, err := evaluatorOf(object).Value(t.Context(), untyped(t, `regex.replace(object.text, r'(\w+)\.old', r'\1.new')`), nil); err != nil {
		t.Error(err)
	}
}

func TestWorkOnParsedTextStopsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, declared := range []*Values{nil, {}} {
		evaluator := evaluatorOf(nil)
		evaluator.Declared = declared
		_, err := evaluator.Holds(ctx, untyped(t, "json.unmarshal('[1]') == yaml.parse('[1]')"), nil)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("with the variables %v: got %v", declared, err)
		}
	}
}

func TestBoundNamesGiveWhatCELGives(t *testing.T) {
	object := numbers(t, 4)
	for _, source := range []string{
		"cel.bind(s, self, object.list.map(n, n + s))",
		"cel.bind(s, self, cel.bind(t, s + 1, object.list.map(n, n + t)))",
		"cel.bind(self, 1, object.list.map(n, n + self + .self))",
		"cel.bind(self, self + 1, object.list.map(n, n + self))",
		"cel.bind(self, 1, object.list.map(n, n + self))[self]",
		"cel.bind(object, [self], object.map(n, n))",
		"cel.bind(l, object.list, l.map(n, n * 2)[self])",
		"cel.bind(l, object.list.map(n, n + self), l.map(n, n * 2))",
		"cel.bind(a, 1, cel.bind(a, self, object.list.map(n, a)) + object.list.map(n, a))",
		"cel.bind(a, self, cel.bind(a, 1, object.list.map(n, a)) + object.list.map(n, a))",
		"object.list.map(n, cel.bind(m, n, object.list.filter(k, k < m)))",
		"object.list.map(n, cel.bind(m, 2, object.list.filter(k, k < m).size() + n))",
		"object.list.sortBy(n, (n + self) % 4)",
		"object.list.map(n, [n, self].sortBy(k, -k))",
	} {
		e := untyped(t, source)
		ours, theirs, plain := evaluatorOf(object), evaluatorOf(object), unaided(t, e)
		for n := range int64(4) {
			got, gotErr := ours.Value(t.Context(), e, jsontree.NewInt(n))
			want, wantErr := theirs.Value(t.Context(), plain, jsontree.NewInt(n))
			if !jsontree.Equal(got, want) || gotErr != nil || wantErr != nil {
				t.Errorf("%s with self %d: got %s, %v; want %s, %v", source, n, got.JSON(), gotErr, want.JSON(), wantErr)
			}
		}
	}
}

func TestLoopOverABoundValueIsPaidForOnce(t *testing.T) {
	e := untyped(t, "cel.bind(l, object.list, self in l.filter(n, n > 997))")
	evaluator := evaluatorOf(numbers(t, 1000))
	for n := range int64(100) {
		if _, err := evaluator.Holds(t.Context(), e, jsontree.NewInt(n)); err != nil {
			t.Fatal(err)
		}
	}
	if spent := evaluator.Budget.spent; spent < 1000 || spent > 10000 {
		t.Errorf("100 targets cost %d", spent)
	}
}

func TestReadsCoverWhatABoundNameStandsFor(t *testing.T) {
	for source, want := range map[string]string{
		"cel.bind(c, self, c.image)":                    "self .",
		"cel.bind(self, object.spec, self.image)":       "object spec",
		"cel.bind(self, self.resources, self.limits)":   "self resources",
		"object.list.map(c, cel.bind(d, c.env, d[0]))":  "object list[*].env",
		"object.list.sortBy(c, c.name)[0].image":        "object list",
		"object.list.map(c, cel.bind(c, c, c.name))[0]": "object list[*]",
	} {
		var got []string
		for _, read := range untyped(t, source).Reads {
			got = append(got, fmt.Sprint(read.Variable, " ", read.Path))
		}
		if !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", source, got, want)
		}
	}
}

// Each of these is close to the most that one call may cost.
func BenchmarkCostliestCalls(b *testing.B) {
	object := withText(numbers(b, 1400), "yaml", "["+strings.Repeat("a,", 120000)+"a]")
	object = withText(object, "json", "["+strings.Repeat("1,", 64000)+"1]")
	object = withText(object, "text", strings.Repeat("a", 300000))
	for name, source := range map[string]string{
		"yaml":     "yaml.parse(object.yaml).size()",
		"json":     "json.unmarshal(object.json).size()",
		"distinct": "object.list.distinct().size()",
		"sort":     "lists.range(25000).map(n, n * 7919 % 25000).sort().size()",
		"range":    "lists.range(990000).size()",
		"regex":    "regex.replace(object.text, 'a', 'b').size()",
		"search":   "regex.extractAll(object.text, '[ab]{14}c').size()",
	} {
		b.Run(name, func(b *testing.B) {
			e := untyped(b, source)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := evaluatorOf(object).Value(b.Context(), e, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
