package yamlread

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

var (
	decimalInteger = regexp.MustCompile(`^[-+]?[1-9][0-9]*$`)
	decimalFloat   = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
	notFinite      = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

var taggedKinds = map[string]jsontree.Kind{
	"!!null": jsontree.Null, "!!bool": jsontree.Bool, "!!int": jsontree.Number, "!!float": jsontree.Number,
}

func scalar(n *yaml.Node) (*jsontree.Node, *Error) {
	kind, isNonStringTag := taggedKinds[n.Tag]
	tagged := n.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && n.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil {
			return nil, errorAt(n.Line, "a !!binary value is not base64")
		}
		return jsontree.NewString(string(data)), nil
	case n.Style != 0 && (!tagged || !isNonStringTag):
		// Quotes, a block or a tag make it a string, unless the tag names another type.
		return jsontree.NewString(n.Value), nil
	}
	value := Plain(n.Value)
	switch {
	case value == nil:
		return nil, errorAt(n.Line, "%s is a number that JSON cannot hold; quote it to make it text", n.Value)
	case tagged && value.Kind() != kind:
		return nil, errorAt(n.Line, "a %s value is %s", n.Tag, value.Kind())
	}
	return value, nil
}

// Plain returns what kubectl, which follows YAML 1.1, makes of a scalar with no
// quotes. For .inf and .nan it returns nil.
func Plain(text string) *jsontree.Node {
	if value, found := nonString(text); found {
		return value
	}
	return jsontree.NewString(text)
}

// nonString is Plain, but finds nothing if text is a string.
func nonString(text string) (value *jsontree.Node, found bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return jsontree.NewNull(), true
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return jsontree.NewBool(true), true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return jsontree.NewBool(false), true
	}
	if strings.IndexByte("+-.0123456789", text[0]) < 0 {
		return nil, false
	}
	if notFinite.MatchString(text) {
		return nil, true
	}
	value, err := number(text)
	return value, err == nil
}

// number reads text as a YAML 1.1 number. An error means that it is a string.
func number(text string) (*jsontree.Node, error) {
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
		if value, err := strconv.ParseInt(text, 0, 64); err == nil {
			return jsontree.NewInt(value), nil
		}
		if value, err := strconv.ParseUint(text, 0, 64); err == nil {
			return jsontree.FromValue(value)
		}
		if decimalInteger.MatchString(text) {
			// kubectl would round it, but an integer keeps every digit here.
			return jsontree.Parse([]byte(strings.TrimPrefix(text, "+")))
		}
		if !decimalFloat.MatchString(text) {
			return nil, strconv.ErrSyntax
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, err
	}
	if value == 0 {
		return jsontree.NewInt(0), nil // Not -0, which would read back as 0.
	}
	return jsontree.FromValue(value)
}

// Key returns the JSON key that kubectl makes of a key that was read without error.
func Key(n *yaml.Node) string {
	key, _ := keyText(n)
	return key
}

func keyText(n *yaml.Node) (string, *Error) {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind != yaml.ScalarNode {
		return "", errorAt(line, "a key cannot be a map or a list")
	}
	if isUntaggedString(n) {
		return n.Value, nil // Nearly every key is one, and is spared the way through JSON.
	}
	key, err := scalar(n)
	switch {
	case err != nil:
		return "", err
	case key.IsNull():
		return "", errorAt(line, "the key %q is null to YAML; quote it to make it text", n.Value)
	case key.Kind() == jsontree.Number && !key.IsInteger():
		value, _ := strconv.ParseFloat(key.Text(), 64)
		return strconv.FormatFloat(value, 'g', -1, 32), nil
	}
	return key.Text(), nil
}

// isUntaggedString reports whether a scalar reads as a string with no tag to say so.
func isUntaggedString(n *yaml.Node) bool {
	if n.Style != 0 {
		return n.Style&yaml.TaggedStyle == 0
	}
	_, found := nonString(n.Value)
	return !found
}
