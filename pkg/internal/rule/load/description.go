package load

import "strings"

// PresetDescription says in one line what a built-in rule does. It is the first
// sentence of the comment at the top of the rule's file, without the full stop.
func PresetDescription(name string) (string, error) {
	text, err := PresetText(name)
	if err != nil {
		return "", err
	}
	sentence, _, _ := strings.Cut(leadingComment(string(text)), ". ")
	return strings.TrimSuffix(sentence, "."), nil
}

// leadingComment returns the words of the comment at the top of a YAML file, on one line.
func leadingComment(text string) string {
	var words []string
	for line := range strings.Lines(text) {
		comment, isComment := strings.CutPrefix(line, "#")
		if !isComment {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	return strings.Join(words, " ")
}
