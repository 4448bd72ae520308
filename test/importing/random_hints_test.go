package importing_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// hints are the strings of a policy, for random objects to use. Without them, few objects would have the
// very label or container that the policy asks for.
type hints struct {
	// byField has the values of each field, under "name" and under "env.name". A map's keys are under "labels.".
	byField map[string][]string
	// literals are the strings whose field is not known, such as those in expressions.
	literals []string
	words    map[string]bool
}

var (
	anchoredKey   = regexp.MustCompile(`^[+<=^X]?\((.*)\)$`)
	quotedText    = regexp.MustCompile("'([^']*)'|\"([^\"]*)\"|`\"?([^`\"]*)\"?`|\\[\\w+: *([^\\]]+)\\]")
	keyOfKnownMap = regexp.MustCompile(`\b(labels|annotations|nodeSelector|data)(?:\.\??|\[\??|/)(?:\\?["']([^"'\\]+)|([\w~-]+(?:\.[\w.-]+~1[\w.-]+)?))`)
	policyWord    = regexp.MustCompile(`\w+`)
)

func hintsFrom(policy []object) hints {
	h := hints{byField: map[string][]string{}, words: map[string]bool{}}
	for _, document := range policy {
		h.collect("", "", document["spec"])
		h.add("namespaces", accessors(document).GetNamespace())
	}
	return h
}

func (h *hints) collect(parent, field string, value any) {
	switch value := value.(type) {
	case object:
		// A JSON Patch's value belongs to the field that its path ends in.
		if path, ok := value["path"].(string); ok && value["op"] != nil {
			segments := slices.DeleteFunc(strings.Split("//"+path, "/"), func(s string) bool { return s != "" && strings.ContainsAny(s[:1], "-{0123456789") })
			h.collect(segments[len(segments)-2], strings.ReplaceAll(segments[len(segments)-1], "~1", "/"), value["value"])
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := anchoredKey.ReplaceAllString(key, "$1")
			h.add(field+".", name)
			h.collect(field, name, value[key])
		}
	case []any:
		for _, item := range value {
			h.collect(parent, field, item)
		}
	case string:
		var operations []any
		if field == "patchesJson6902" && yaml.Unmarshal([]byte(value), &operations) == nil {
			h.collect("", "", operations)
		}
		h.collectText(parent, field, value)
	case bool, int64, float64:
		h.collectText(parent, field, fmt.Sprint(value))
	}
}

func (h *hints) collectText(parent, field, text string) {
	for _, word := range policyWord.FindAllString(text, -1) {
		h.words[word] = true
	}
	for _, match := range keyOfKnownMap.FindAllStringSubmatch(text, -1) {
		h.add(match[1]+".", strings.ReplaceAll(match[2]+match[3], "~1", "/"))
	}
	for _, match := range quotedText.FindAllStringSubmatch(text, -1) {
		h.literals = append(h.literals, examplesOf(strings.Join(match[1:], ""))...)
	}
	if field == "value" || field == "values" || field == "key" {
		h.literals = append(h.literals, examplesOf(text)...)
	}
	h.add(field, text)
	h.add(parent+"."+field, text)
}

func (h *hints) add(field, pattern string) {
	h.byField[field] = append(h.byField[field], examplesOf(pattern)...)
}

// examplesOf returns a string for each alternative of a pattern such as "!web-* | db".
func examplesOf(pattern string) []string {
	if strings.ContainsAny(pattern, "{\n") {
		return nil
	}
	var examples []string
	for alternative := range strings.SplitSeq(pattern, "|") {
		alternative = strings.TrimLeft(strings.TrimSpace(alternative), "!")
		if strings.Trim(alternative, "*?") != "" {
			examples = append(examples, strings.NewReplacer("*", "x", "?", "y").Replace(alternative))
		}
	}
	return examples
}
