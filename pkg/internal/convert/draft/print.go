package draft

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

const (
	descriptionAnnotation = "kubernetes.io/description"
	// lineWidth is where prose is wrapped.
	lineWidth = 120
	// flowWidth is the most bytes of JSON that are written on one line, between brackets.
	flowWidth = 70
)

// text returns a mutation as a document of YAML.
func (w *writer) text(m *mutation, name string, order int32, audit bool) []byte {
	m = m.onObject()
	spec := m.spec()
	spec.Match.Kinds = w.kindNames(m.allKinds())
	spec.Order = order
	if w.policy.Tool != "" && m.forcesNonRoot() {
		spec.OnError = v1alpha1.OnErrorDeny
	}
	if audit {
		spec.Mode = v1alpha1.ModeAudit
	}
	var text bytes.Buffer
	text.WriteString("---\n")
	for _, comment := range w.comments(m) {
		writeWrapped(&text, "# ", comment)
	}
	text.WriteString("apiVersion: " + v1alpha1.GroupVersion.String() + "\nkind: Mutation\n")
	writeYAML(&text, "metadata", jsontree.NewObject(jsontree.Member{Key: "name", Value: jsontree.NewString(name)}))
	if len(words(w.policy.Description)) > 0 {
		// The library never wraps a line, so the folded text is written here.
		text.WriteString("  annotations:\n    " + descriptionAnnotation + ": >-\n")
		writeWrapped(&text, "      ", w.policy.Description)
	}
	tree, err := jsontree.FromValue(spec)
	if err != nil {
		panic("draft: " + err.Error())
	}
	writeYAML(&text, "spec", tree)
	return text.Bytes()
}

func (w *writer) comments(m *mutation) []string {
	origin := w.policy.Origin
	if names := slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return name == w.policy.Name }); len(names) == 1 {
		origin += " Rule: " + names[0] + "."
	} else if len(names) > 1 {
		origin += " Rules: " + strings.Join(names, ", ") + "."
	}
	comments := []string{origin}
	if w.policy.Tool != "" {
		comments = append(comments, m.notes...)
	}
	if m.forcesNonRoot() {
		comments = slices.DeleteFunc(comments, func(note string) bool { return note == FailsOpen(w.policy.Tool) })
	}
	var lookedUp []string
	for _, variable := range m.variables {
		if variable.Lookup != nil {
			lookedUp = addNew(lookedUp, variable.Lookup.Kind)
		}
	}
	if len(lookedUp) > 0 {
		comments = append(comments, "It needs "+strings.Join(lookedUp, " and ")+" in the chart's lookups.kinds.")
	}
	return comments
}

func (w *writer) kindNames(kinds []kubeschema.GroupKind) []string {
	var names []string
	workloads := kubeschema.Workloads()
	if len(addNew(kinds, workloads...)) == len(kinds) {
		names = append(names, "Workloads")
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind kubeschema.GroupKind) bool { return slices.Contains(workloads, kind) })
	}
	for _, kind := range kinds {
		if kind.Kind == kubeschema.AnyName {
			names = append(names, kubeschema.Wildcard{Group: kind.Group}.String())
		} else {
			names = append(names, w.options.Catalog.Kind(kind).String())
		}
	}
	return names
}

// words splits at anything that could end a line of YAML, so that a user's text cannot leave its comment.
func words(prose string) []string {
	return strings.FieldsFunc(prose, func(r rune) bool { return r == ' ' || isUnprintable(r) })
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

func writeWrapped(text *bytes.Buffer, prefix, prose string) {
	line := ""
	for _, word := range words(prose) {
		if line != "" && len(prefix)+len(line)+len(word) >= lineWidth {
			text.WriteString(prefix + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		text.WriteString(prefix + line + "\n")
	}
}

func writeYAML(text *bytes.Buffer, key string, value *jsontree.Node) {
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlOf(jsontree.NewObject(jsontree.Member{Key: key, Value: value}), false)); err != nil {
		panic("draft: " + err.Error())
	}
	for line := range strings.Lines(encoded.String()) {
		// The library never wraps a line, and a list of a struct's fields can fill several.
		parts := longListOfWords().FindStringSubmatch(line)
		if len(line) <= lineWidth || parts == nil {
			text.WriteString(line)
			continue
		}
		text.WriteString(parts[1] + parts[2] + "\n")
		writeWrapped(text, strings.Repeat(" ", len(parts[1])+2), parts[3])
	}
}

var longListOfWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([ -]*)(\w+:) (\[\w+(?:, \w+)+\])\n$`) })

func yamlOf(value *jsontree.Node, inFlow bool) *yaml.Node {
	if !value.IsCollection() {
		return scalarOf(value, inFlow)
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if value.Kind() == jsontree.Object {
		node.Kind = yaml.MappingNode
	}
	if fitsOneLine(value) {
		node.Style, inFlow = yaml.FlowStyle, true
	}
	for _, item := range value.Items() {
		node.Content = append(node.Content, yamlOf(item, inFlow))
	}
	for _, member := range value.Members() {
		node.Content = append(node.Content, scalarOf(jsontree.NewString(member.Key), inFlow), yamlOf(member.Value, inFlow))
	}
	return node
}

// fitsOneLine chooses brackets for a short list of scalars, and for a short expression. So it does for any list of words, such as fields.
func fitsOneLine(value *jsontree.Node) bool {
	isOther := func(item *jsontree.Node) bool {
		return item.Kind() != jsontree.String || strings.ContainsFunc(item.Text(), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	if value.Kind() == jsontree.Array && !slices.ContainsFunc(value.Items(), isOther) {
		return true
	}
	if value.SizeUpTo(flowWidth) == flowWidth {
		return false
	}
	if value.Kind() == jsontree.Object {
		return value.Get(merge.ComputedKey) != nil
	}
	return !slices.ContainsFunc(value.Items(), (*jsontree.Node).IsCollection)
}

func scalarOf(value *jsontree.Node, inFlow bool) *yaml.Node {
	if value.Kind() != jsontree.String {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value.JSON())}
	}
	text := value.Text()
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// The library would leave yes and << as they are, which kubectl does not read as strings. Where it
	// does add quotes it prefers single ones, and would double each of those in an expression.
	isOtherValue := yamlread.Plain(text).Kind() != jsontree.String || text == "<<"
	hasIndicator := strings.IndexAny(text, `!'"[{*&`) == 0 || strings.Contains(text, ": ") || inFlow && strings.ContainsAny(text, ",[]{}?:'")
	if isOtherValue || hasIndicator || strings.ContainsFunc(text, isUnprintable) {
		node.Style = yaml.DoubleQuotedStyle
		if strings.Count(text, `"`) > strings.Count(text, "'") && !strings.ContainsFunc(text, isUnprintable) {
			node.Style = yaml.SingleQuotedStyle
		}
	}
	return node
}
