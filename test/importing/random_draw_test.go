package importing_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A drawer makes the random choices for one object.
type drawer struct {
	*rand.Rand
	hints hints
	// hintChance differs from object to object, so that some have all that the policy asks for, and some none of it.
	hintChance int
}

func newDrawer(source rand.Source, hints hints) drawer {
	d := drawer{Rand: rand.New(source), hints: hints}
	d.hintChance = oneOf(d, 0, 10, 30, 60)
	return d
}

// A pool is the few strings that one sort of field is drawn from, so that they often meet.
type pool struct {
	// fields are those of a policy whose values are drawn too, if they are valid.
	fields string
	valid  func(string) bool
	values []string
}

func validBy(check func(string) []string) func(string) bool {
	return func(s string) bool { return len(check(s)) == 0 }
}

var (
	isDNSLabel   = validBy(validation.IsDNS1035Label)
	isDNSName    = validBy(validation.IsDNS1123Subdomain)
	isLabelKey   = validBy(validation.IsQualifiedName)
	isLabelValue = validBy(validation.IsValidLabelValue)
	isEnvName    = validBy(validation.IsCIdentifier)
	isDataKey    = validBy(validation.IsConfigMapKey)
	isMountPath  = regexp.MustCompile(`^(/[\w-][\w.-]*)+/?$`).MatchString
	isPlainText  = regexp.MustCompile(`^[\w ,./:=@-]*$`).MatchString
)

func isImage(s string) bool {
	_, err := reference.ParseNormalizedNamed(s)
	return err == nil
}

func (d drawer) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d drawer, values ...T) T { return values[d.IntN(len(values))] }

func (d drawer) from(p pool) string {
	var hinted []string
	for field := range strings.FieldsSeq(p.fields) {
		hinted = append(hinted, d.hints.byField[field]...)
	}
	invalid := func(s string) bool { return !p.valid(s) }
	hinted = slices.DeleteFunc(hinted, invalid)
	if len(hinted) > 0 && d.chance(d.hintChance) {
		return oneOf(d, hinted...)
	}
	literals := slices.DeleteFunc(slices.Clone(d.hints.literals), invalid)
	if len(literals) > 0 && d.chance(d.hintChance/2) {
		return oneOf(d, literals...)
	}
	return oneOf(d, p.values...)
}

// distinct draws at least one string and at most so many.
func (d drawer) distinct(most int, p pool) []string {
	var drawn []string
	for range 1 + d.IntN(most) {
		if s := d.from(p); !slices.Contains(drawn, s) {
			drawn = append(drawn, s)
		}
	}
	return drawn
}

// list makes an item of each string that distinct draws.
func (d drawer) list(most int, p pool, item func(string) object) []any {
	var items []any
	for _, s := range d.distinct(most, p) {
		items = append(items, item(s))
	}
	return items
}

func (d drawer) texts(most int, p pool) []any {
	var items []any
	for _, s := range d.distinct(most, p) {
		items = append(items, s)
	}
	return items
}

// textMap draws a map such as labels. The policy's keys in the named maps often come with the policy's values.
func (d drawer) textMap(mapNames string, keys, values pool) object {
	for name := range strings.FieldsSeq(mapNames) {
		keys.fields += " " + name + "."
	}
	drawn := object{}
	for _, key := range d.distinct(5, keys) {
		forKey := values
		for name := range strings.FieldsSeq(mapNames) {
			forKey.fields += " " + name + "." + key
		}
		drawn[key] = d.from(forKey)
	}
	return drawn
}

// some keeps each of the fields with that chance.
func (d drawer) some(percent int, fields object) object {
	kept := object{}
	for _, key := range sortedKeys(fields) {
		if d.chance(percent) {
			kept[key] = fields[key]
		}
	}
	return kept
}
