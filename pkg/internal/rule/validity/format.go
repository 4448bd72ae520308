package validity

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// format says what is wrong with a scalar in any object, or returns "".
type format func(scalar *jsontree.Node) string

// The formats that several concerns share.
var (
	dnsLabel      = nameFormat(validation.IsDNS1123Label, `at most 63 lower-case letters, digits and inner "-"`)
	dnsSubdomain  = nameFormat(validation.IsDNS1123Subdomain, `at most 253 lower-case letters, digits and inner "-" or "."`)
	serviceName   = nameFormat(validation.IsDNS1035Label, `at most 63 lower-case letters, digits and inner "-", with a letter first`)
	qualifiedName = nameFormat(validation.IsQualifiedName, `an optional domain and "/", then at most 63 letters, digits and inner "-", "_" or "."`)
	labelValue    = nameFormat(validation.IsValidLabelValue, `at most 63 letters, digits and inner "-", "_" or "."`)
	dataKey       = nameFormat(validation.IsConfigMapKey, `at most 253 letters, digits, "-", "_" or ".", and no ".." first`)
	portName      = nameFormat(validation.IsValidPortName, `at most 15 lower-case letters, digits and inner "-", with a letter among them`)

	notNegative = between(0, math.MaxInt64)
	positive    = between(1, math.MaxInt64)
	portNumber  = between(1, math.MaxUint16)
)

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// nameFormat describes one of apimachinery's validators, whose own messages run to several lines.
func nameFormat(validate func(string) []string, want string) format {
	return func(scalar *jsontree.Node) string {
		name := scalar.Text()
		if len(validate(name)) == 0 {
			return ""
		}
		reason := fmt.Sprintf("%s is not valid: want %s", kubeschema.Describe(scalar), want)
		if strings.Contains(name, "*") {
			return reason + "; a name in a fragment is no glob, so use each, or target: Containers"
		}
		hyphenated := strings.Trim(notInNames.ReplaceAllString(name, "-"), "-")
		for _, nearest := range []string{strings.ToLower(name), hyphenated, strings.ToLower(hyphenated)} {
			if nearest != "" && len(validate(nearest)) == 0 {
				return fmt.Sprintf("%s; did you mean %q?", reason, nearest)
			}
		}
		return reason
	}
}

func between(least, most int64) format {
	return func(scalar *jsontree.Node) string {
		number, _ := strconv.ParseInt(scalar.Text(), 10, 64)
		switch {
		case number < least:
			return fmt.Sprintf("must be at least %d", least)
		case number > most:
			return fmt.Sprintf("must be at most %d", most)
		default:
			return ""
		}
	}
}

func oneOf(texts ...string) format {
	return func(scalar *jsontree.Node) string {
		if slices.Contains(texts, scalar.Text()) {
			return ""
		}
		nearest, _ := kubeschema.Nearest(scalar.Text(), texts)
		return fmt.Sprintf("%s is not supported here; did you mean %q?", kubeschema.Describe(scalar), nearest)
	}
}

// orEmpty is for a field in which the empty string has a meaning of its own.
func orEmpty(f format) format {
	return func(scalar *jsontree.Node) string {
		if scalar.Text() == "" {
			return ""
		}
		return f(scalar)
	}
}

func notEmpty(scalar *jsontree.Node) string {
	if scalar.Text() == "" {
		return "cannot be empty"
	}
	return ""
}

func portNumberOrName(scalar *jsontree.Node) string {
	if scalar.Kind() == jsontree.Number {
		return portNumber(scalar)
	}
	if _, err := strconv.Atoi(scalar.Text()); err == nil {
		return fmt.Sprintf("a string is the name of a port; did you mean %s, without quotes?", scalar.Text())
	}
	return portName(scalar)
}

func numberOrPercent(scalar *jsontree.Node) string {
	if scalar.Kind() == jsontree.Number {
		return notNegative(scalar)
	}
	if len(validation.IsValidPercent(scalar.Text())) > 0 {
		return "want a number without quotes, or a percentage such as 25%"
	}
	return ""
}

// numberOrShare is numberOrPercent with a limit of 100%.
func numberOrShare(scalar *jsontree.Node) string {
	if scalar.Kind() == jsontree.String && amount(scalar) > 100 {
		return "must be at most 100%"
	}
	return numberOrPercent(scalar)
}

// amount returns a number, or the number of a percentage.
func amount(scalar *jsontree.Node) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(scalar.Text(), "%"))
	return number
}

func notNegativeQuantity(scalar *jsontree.Node) string {
	if quantity, _ := kubeschema.ParseQuantity(scalar); quantity.Sign() < 0 {
		return "must be at least 0"
	}
	return ""
}

func positiveQuantity(scalar *jsontree.Node) string {
	if quantity, _ := kubeschema.ParseQuantity(scalar); quantity.Sign() <= 0 {
		return "must be more than 0"
	}
	return ""
}

func atMost(characters int) format {
	return func(scalar *jsontree.Node) string {
		if len(scalar.Text()) > characters {
			return fmt.Sprintf("must be at most %d characters", characters)
		}
		return ""
	}
}

// allOf gives the first reason that any of some formats has.
func allOf(all ...format) format {
	return func(scalar *jsontree.Node) string {
		for _, f := range all {
			if reason := f(scalar); reason != "" {
				return reason
			}
		}
		return ""
	}
}

// asPrefix is for the start of a name, which may end in "-". The API server
// then puts a letter in place of the last two characters before it checks.
func asPrefix(f format) format {
	return func(scalar *jsontree.Node) string {
		text := scalar.Text()
		if len(text) > 1 && strings.HasSuffix(text, "-") && f(jsontree.NewString(text[:len(text)-2]+"a")) == "" {
			return ""
		}
		return f(scalar)
	}
}

func ipAddress(scalar *jsontree.Node) string {
	if len(validation.IsValidIPForLegacyField(nil, scalar.Text(), false, nil)) > 0 {
		return kubeschema.Describe(scalar) + " is not an IP address"
	}
	return ""
}

func noBacksteps(scalar *jsontree.Node) string {
	if slices.Contains(strings.Split(scalar.Text(), "/"), "..") {
		return `cannot have ".." in it`
	}
	return ""
}

func absolutePath(scalar *jsontree.Node) string {
	if !path.IsAbs(scalar.Text()) {
		return fmt.Sprintf("must be an absolute path; did you mean %.80q?", "/"+scalar.Text())
	}
	return ""
}

func relativePath(scalar *jsontree.Node) string {
	if path.IsAbs(scalar.Text()) {
		return fmt.Sprintf("must be a relative path; did you mean %.80q?", strings.TrimLeft(scalar.Text(), "/"))
	}
	return noBacksteps(scalar)
}
