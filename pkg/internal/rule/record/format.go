package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

const (
	// version changes only with a format that an earlier release would misread. A field
	// that can be ignored needs no new one.
	version = 1
	// MaxSize is the most bytes that a record has.
	MaxSize = 32 << 10
	// templateKind stands for a kind in a record that was made for a pod template.
	templateKind = "PodTemplateSpec"
)

// Record is the contents of one annotation.
type Record struct {
	// Kind is that of what the record was made for. Controllers copy annotations
	// from one kind of object to another, and this tells such a copy.
	Kind string
	// Edits are in the order that they were made. Their paths start at the
	// object or the template that has the annotation.
	Edits []Edit
	// Unlisted are the rules that made further edits, which cannot be taken out.
	Unlisted []Author
}

func (r Record) clone() Record {
	return Record{Kind: r.Kind, Edits: slices.Clone(r.Edits), Unlisted: slices.Clone(r.Unlisted)}
}

// The stored form of a Record. A rule has another entry each time that it edits after some other rule.
type (
	storedRecord struct {
		Version int          `json:"version"`
		Kind    string       `json:"kind"`
		Rules   []storedRule `json:"rules"`
	}
	storedRule struct {
		Name       string       `json:"name"`
		By         string       `json:"by,omitempty"`
		CreateOnly bool         `json:"createOnly,omitempty"`
		OnPod      bool         `json:"onPod,omitempty"`
		Edits      []storedEdit `json:"edits,omitempty"`
	}
	storedEdit struct {
		Path  string          `json:"path"`
		Was   json.RawMessage `json:"was,omitempty"`
		Value json.RawMessage `json:"value,omitempty"`
		After string          `json:"after,omitempty"`
	}
)

func entryFor(author Author) storedRule {
	return storedRule{Name: author.Rule, By: author.Installation, CreateOnly: author.CreateOnly}
}

func (s storedRule) author() Author {
	return Author{Rule: s.Name, Installation: s.By, CreateOnly: s.CreateOnly}
}

// Parse reads an annotation's value, which anybody may have written.
func Parse(text string) (Record, error) {
	if len(text) > MaxSize {
		return Record{}, fmt.Errorf("it has more than %d bytes", MaxSize)
	}
	var stored storedRecord
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return Record{}, err
	}
	if stored.Version != version {
		return Record{}, fmt.Errorf("its version is %d, not %d", stored.Version, version)
	}
	record := Record{Kind: stored.Kind}
	for _, rule := range stored.Rules {
		if validation.IsDNS1123Subdomain(rule.Name) != nil {
			return Record{}, errors.New("a rule's name is not valid")
		}
		if len(rule.Edits) == 0 {
			record.Unlisted = append(record.Unlisted, rule.author())
		}
		for _, storedEdit := range rule.Edits {
			edit, err := storedEdit.parse()
			if err != nil {
				return Record{}, fmt.Errorf("rule %s: %w", rule.Name, err)
			}
			edit.Author = rule.author()
			edit.OnPod = rule.OnPod
			record.Edits = append(record.Edits, edit)
		}
	}
	return record, nil
}

func (s storedEdit) parse() (Edit, error) {
	path, pathErr := parsePath(s.Path)
	was, wasErr := parseValue(s.Was)
	value, valueErr := parseValue(s.Value)
	if err := errors.Join(pathErr, wasErr, valueErr); err != nil {
		return Edit{}, err
	}
	if len(path) == 0 || was == nil && value == nil {
		return Edit{}, errors.New("an edit needs a path, and was or value")
	}
	edit := Edit{Path: path, Was: was, Value: value}
	if s.After == "" {
		return edit, nil
	}
	after, err := parsePath(s.After)
	if err != nil {
		return Edit{}, err
	}
	if len(after) != 1 || !after[0].Items() {
		return Edit{}, errors.New("after must name one list item")
	}
	edit.After = &after[0]
	return edit, nil
}

func parseValue(text json.RawMessage) (*jsontree.Node, error) {
	if text == nil {
		return nil, nil
	}
	value, err := jsontree.Parse(text)
	return orNil(value), err
}

// parsePath reads the path syntax of rules, in which a list item may be followed by #N
// to say that N earlier items pass the same tests.
func parsePath(text string) (fieldpath.Path, error) {
	var path fieldpath.Path
	for text != "" {
		part, rest, err := fieldpath.Cut(text)
		if err != nil {
			return nil, err
		}
		path = append(path, part...)
		if rest == "" {
			break
		}
		numbered, found := strings.CutPrefix(rest, "#")
		text = strings.TrimLeft(numbered, "0123456789")
		nth, err := strconv.Atoi(strings.TrimSuffix(numbered, text))
		if !found || err != nil || !path[len(path)-1].Items() {
			return nil, fieldpath.ErrSyntax
		}
		path[len(path)-1].Nth = nth
	}
	return path, nil
}

// Encode returns the annotation's value, in at most limit bytes. While that is too long,
// the rule that takes the most room is listed by name alone, and after that the last
// names are left out. It returns "" if there is nothing to say, or no room to say it.
func (r Record) Encode(limit int) string {
	rules := r.storedRules()
	text := encode(storedRecord{Version: version, Kind: r.Kind, Rules: rules})
	if len(text) > limit {
		rules = shrink(rules, len(text)-limit)
		text = encode(storedRecord{Version: version, Kind: r.Kind, Rules: rules})
	}
	if len(rules) == 0 {
		return ""
	}
	return text
}

func (r Record) storedRules() []storedRule {
	var rules []storedRule
	for i, edit := range r.Edits {
		if i == 0 || edit.Author != r.Edits[i-1].Author || edit.OnPod != r.Edits[i-1].OnPod {
			entry := entryFor(edit.Author)
			entry.OnPod = edit.OnPod
			rules = append(rules, entry)
		}
		stored := storedEdit{Path: strings.TrimPrefix(string(edit.Path.ID()), "."), Was: encodeValue(edit.Was), Value: encodeValue(edit.Value)}
		if edit.After != nil {
			stored.After = string(edit.After.ID())
		}
		last := &rules[len(rules)-1]
		last.Edits = append(last.Edits, stored)
	}
	return append(rules, byNameAlone(r.Unlisted)...)
}

// byNameAlone has each rule once and in order of name, so that the same rules always give the same text.
func byNameAlone(authors []Author) []storedRule {
	var rules []storedRule
	for _, author := range authors {
		rules = append(rules, entryFor(author))
	}
	slices.SortStableFunc(rules, func(a, b storedRule) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(rules, func(a, b storedRule) bool { return a.Name == b.Name })
}

func encodeValue(value *jsontree.Node) json.RawMessage {
	if value == nil {
		return nil
	}
	return value.JSON()
}

// encode leaves <, > and & as they are, for whoever reads the annotation.
func encode[T storedRecord | storedRule](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It has only text, and JSON that a tree has written.
	return strings.TrimSuffix(text.String(), "\n")
}
