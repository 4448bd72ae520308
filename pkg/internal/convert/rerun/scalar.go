package rerun

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// scalar returns a value that passes a test, if there is one and a fit value can be found.
func (b *builder) scalar(p *place, test *hint) *jsontree.Node {
	if p.parsed != nil {
		return jsontree.NewString(string(b.required(p.parsed).JSON()))
	}
	const attempts = 4
	for i := 0; test != nil && i < attempts; i++ {
		if value := p.fit(b.passing(p, test)); value != nil {
			return value
		}
	}
	return b.anyScalar(p)
}

// passing sometimes joins the text for one test to that for another, so that both a prefix and a suffix can be there.
func (b *builder) passing(p *place, test *hint) *jsontree.Node {
	value := test.sample(b.dice)
	other := pick(b.dice, p.hints)
	if !test.isPart || !other.isPart || other.aim == fail {
		return value
	}
	// A text that has the same part twice is no likely input, and a rule that strips a prefix would be refused for it.
	if more := other.sample(b.dice).Text(); withoutWords(more) != withoutWords(value.Text()) {
		return jsontree.NewString(value.Text() + more)
	}
	return value
}

func withoutWords(text string) string {
	for _, word := range words {
		text = strings.ReplaceAll(text, word, "")
	}
	return text
}

func (p *place) holdsImage() bool {
	return p.reading == asImage || p.key == "image" && p.t.Shape == kubeschema.String
}

// fit returns a value as the place can hold it, or nil if it cannot.
func (p *place) fit(value *jsontree.Node) *jsontree.Node {
	if p.t.Shape == kubeschema.String && value.IsScalar() {
		value = jsontree.NewString(value.Text())
	}
	if p.holdsImage() {
		if _, err := celenv.ParseImage(value.Text()); err != nil {
			return nil
		}
	}
	if _, isQuantity := kubeschema.ParseQuantity(value); !isQuantity && (p.t.Shape == kubeschema.Quantity || p.reading == asQuantity) {
		return nil
	}
	if !value.IsScalar() || !p.t.Admits(value.Kind()) || p.t.Enum != nil && !slices.Contains(p.t.Enum, value.Text()) {
		return nil
	}
	return value
}

// anyScalar returns a value of the place's type that has nothing to do with its tests.
func (b *builder) anyScalar(p *place) *jsontree.Node {
	switch b.shapeOf(p) {
	case kubeschema.Bool:
		return jsontree.NewBool(b.chance(0.5))
	case kubeschema.Int, kubeschema.Float, kubeschema.IntOrString:
		return jsontree.NewInt(pick(b.dice, numbers))
	default:
		return jsontree.NewString(b.anyText(p))
	}
}

// shapeOf takes a value that no schema describes to be like those that the rules compare it with.
func (b *builder) shapeOf(p *place) kubeschema.Shape {
	if p.t.Shape != kubeschema.Any {
		return p.t.Shape
	}
	kind := jsontree.Null
	if i := slices.IndexFunc(p.hints, func(h hint) bool { return h.sample != nil }); i >= 0 {
		kind = p.hints[i].sample(b.dice).Kind()
	}
	switch {
	case kind == jsontree.Bool:
		return kubeschema.Bool
	case kind == jsontree.Number, p.reading == asNumber:
		return kubeschema.Int
	case kind == jsontree.Null && p.reading == asText && b.chance(0.2):
		return kubeschema.Int
	default:
		return kubeschema.String
	}
}

func (b *builder) anyText(p *place) string {
	switch {
	case p.t.Enum != nil:
		return pick(b.dice, p.t.Enum)
	case p.t.Shape == kubeschema.Quantity, p.reading == asQuantity:
		return pick(b.dice, quantities)
	case p.reading == asNumber:
		return strconv.FormatInt(pick(b.dice, numbers), 10)
	case p.reading == asBool:
		return strconv.FormatBool(b.chance(0.5))
	case p.holdsImage():
		return pick(b.dice, images)
	case p.t.Go == reflect.TypeFor[[]byte]():
		return base64.StdEncoding.EncodeToString([]byte(pick(b.dice, words)))
	case p.lengths != nil && b.chance(0.5):
		return strings.Repeat("a", max(0, min(longestSample, pick(b.dice, p.lengths)+b.IntN(3)-1)))
	case p.isOutside:
		return pick(b.dice, hosts)
	case p.key != "name" && p.key != "namespace" && b.chance(0.2):
		return hosts[0]
	default:
		return pick(b.dice, words)
	}
}
