package jmespath

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Kyverno pastes the value of each {{ }} into the text around it, and only then parses that text as JMESPath, as
// YAML or not at all. Here a marker is pasted, which is a plain word in all three, and is found again after parsing.
const markerStart = "__kubegraft"

// Here is the variable for {{ @ }}, which is what the object has at the field that is being written.
const Here = "@"

// maxInserts is the most {{ }} that one text may have.
const maxInserts = 1000

// maxTextSize is the most bytes that a text may have with its constants.
const maxTextSize = 1 << 20

func compileOnce(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	marker = compileOnce(markerStart + `(\d+)__`)
	// innermost matches a {{ }} that has no other within it, though it may have a JMESPath map.
	innermost = compileOnce(`\{\{(?:[^{}]|\{[^{}]*\})*\}\}`)
	// reference matches $(path), with the character before it.
	reference = compileOnce(`(^|[^\\])\$\(\S+\)`)
)

func hasInsert(text string) bool { return strings.Contains(text, markerStart) }

// Template is a text whose {{ }} have been translated.
type Template struct {
	// Text has a plain word in the place of each.
	Text       string
	translator *translator
}

// Template translates the {{ }} in a text, which comes from a field.
func (s Scope) Template(at draft.Field, text string) Template {
	t := &translator{Scope: s, at: at}
	return Template{Text: t.takeInserts(text), translator: t}
}

// Value translates a string of a policy.
func (s Scope) Value(at draft.Field, text string) Value {
	template := s.Template(at, text)
	return template.Value(template.Text)
}

// Value translates a piece of the Text. A piece that is one {{ }} keeps its type, and any other is a string.
func (t Template) Value(piece string) Value {
	if found := marker().FindStringSubmatch(piece); found != nil && found[0] == piece {
		return t.translator.insert(found[1])
	}
	return t.String(piece)
}

// String translates a piece of the Text as a string, whatever it has.
func (t Template) String(piece string) Value { return t.translator.withInserts(piece) }

// WithConstants returns the template with the strings that are known at import in its Text. Where the
// text is yet to be parsed, their quotes, backslashes and slashes then mean what they do in Kyverno.
func (t Template) WithConstants() Template {
	size := len(t.Text)
	t.Text = marker().ReplaceAllStringFunc(t.Text, func(found string) string {
		value := t.Value(found)
		if value.Constant().Kind() != jsontree.String || !celsyntax.IsTrue(value.IsPresent()) {
			return found
		}
		size += len(value.Constant().Text())
		if size > maxTextSize {
			t.translator.at.Refuse("the text is too large once its {{ }} are filled in", "split the rule")
			return ""
		}
		return value.Constant().Text()
	})
	return t
}

// HasInsert reports whether a piece of the Text has a {{ }}.
func (Template) HasInsert(piece string) bool { return hasInsert(piece) }

func (t *translator) takeInserts(text string) string {
	if hasInsert(text) {
		t.at.Refuse("the text has "+markerStart+", which import uses for its own ends", "write the rule by hand")
		return ""
	}
	if reference().MatchString(text) {
		t.at.Refuse("Kyverno takes $(...) for a reference to another part of the policy", `write the value out, or write \$(...) for the text itself`)
	}
	text = strings.ReplaceAll(text, `\$(`, "$(")
	if strings.Contains(text, `\{{`) {
		text = strings.ReplaceAll(text, `\{{`, t.mark(Constant(jsontree.NewString("{{"))))
	}
	for t.at.Err() == nil && innermost().MatchString(text) {
		text = innermost().ReplaceAllStringFunc(text, func(found string) string { return t.mark(t.braced(found)) })
	}
	return text
}

// braced translates one {{ }} that has no other within it.
func (t *translator) braced(text string) Value {
	// {{- only keeps Kyverno from expanding the result again, which is never done here.
	expression := strings.TrimPrefix(text[len("{{"):len(text)-len("}}")], "-")
	switch {
	case strings.TrimSpace(expression) != Here:
		return t.query(expression, t.root())
	case t.variables[Here] != nil:
		return t.variables[Here]()
	default:
		return t.refuse("{{ @ }} has a translation only in a strategic merge, outside lists, loops and anchors",
			"name the field, as in {{ request.object.data.key }}")
	}
}

func (t *translator) mark(v Value) string {
	if len(t.inserts) == maxInserts {
		t.at.Refuse("a text can have at most "+strconv.Itoa(maxInserts)+" {{ }}", "split the rule")
		return ""
	}
	t.inserts = append(t.inserts, v)
	return markerStart + strconv.Itoa(len(t.inserts)-1) + "__"
}

func (t *translator) insert(number string) Value {
	// An escape in YAML or in JMESPath can spell a marker that was never made.
	if i, err := strconv.Atoi(number); err == nil && i < len(t.inserts) {
		return t.inserts[i]
	}
	return t.refuse("the text has "+markerStart+", which import uses for its own ends", "write the rule by hand")
}

// withInserts returns the string that a text with markers stands for.
func (t *translator) withInserts(text string) Value {
	joined := Text(nil)
	var parts []celsyntax.Expr
	end := 0
	for _, found := range marker().FindAllStringSubmatchIndex(text, -1) {
		part := t.asText(t.insert(text[found[2]:found[3]]))
		if found[1]-found[0] == len(text) {
			part.IsNullIfAbsent = false
			return part
		}
		parts = append(parts, celsyntax.String(text[end:found[0]]), part.Expr)
		joined.Needs = append(joined.Needs, part.IsPresent())
		joined.IsFreeText = joined.IsFreeText || part.IsFreeText
		end = found[1]
	}
	joined.Needs = celsyntax.Conjuncts(joined.Needs...)
	joined.Expr = celsyntax.Concat(append(parts, celsyntax.String(text[end:]))...)
	return joined
}

// asText returns a value as Kyverno pastes it into text: a string as it is, and anything else as JSON.
func (t *translator) asText(v Value) Value {
	if v.fallback != nil && !v.HasOneType() {
		other := t.asText(*v.fallback)
		v.fallback = nil
		first := t.asText(v)
		first.Presence, first.Optional, first.IsNeverEmpty = v.isNoneOf(v.empties()), nil, true
		return first.or(other).Resolved()
	}
	if !v.CheckExpr(t.at) {
		v = Absent()
	}
	v = v.Resolved()
	if v.mayBeNull() || v.mayHaveNull() {
		t.Note("Where a value within text is null, Kyverno writes the word null, and this rule makes no edit.")
	}
	if v.Type.Shape == kubeschema.String {
		return v
	}
	text := Text(celsyntax.Fold(celsyntax.Call("string", v.Expr)))
	if v.IsAbsent() {
		text.Expr = celsyntax.String("")
	} else if v.Type.Shape.IsCollection() {
		text = t.asJSON(v)
	}
	text.Presence, text.Needs, text.IsFreeText = v.Presence, v.Needs, v.IsFreeText
	return text
}
