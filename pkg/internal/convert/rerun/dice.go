package rerun

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
)

// dice are the seeded choices of one trial.
type dice struct{ *rand.Rand }

// There are few words, so that two values which a rule compares are often equal by chance.
var (
	words = []string{"alpha", "beta", "gamma"}
	// hosts can be a name, a label's value or a registry. What a rule looks up is often the last.
	hosts  = []string{"alpha.example", "beta.example"}
	images = []string{
		"alpha", "beta:1.2", "alpha/beta:latest", "alpha.example/beta:1.2", "docker.io/library/alpha:1.2",
		"beta.example:5000/alpha/gamma", "alpha:1.2@" + digest, "beta.example/alpha@" + digest,
	}
	quantities = []string{"1", "2", "100m", "64Mi", "8Gi"}
	numbers    = []int64{0, 1, 2, 3, 10, 8080}
)

const digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

func pick[T any](d *dice, choices []T) T { return choices[d.IntN(len(choices))] }

func (d *dice) chance(probability float64) bool { return d.Float64() < probability }

// around returns a word, or as often nothing, to stand where any text may.
func (d *dice) around() string {
	if d.chance(0.25) {
		return ""
	}
	return pick(d, words)
}

func (d *dice) matchingGlob(glob string) string {
	var text strings.Builder
	for i, part := range strings.Split(glob, "*") {
		if i > 0 {
			text.WriteString(pick(d, words))
		}
		text.WriteString(part)
	}
	return text.String()
}

// longestSample stops a pattern such as (a{1000}){1000}.
const longestSample = 512

// writeMatch writes some text that a regular expression matches. It takes no notice of anchors.
func (d *dice) writeMatch(text *strings.Builder, re *syntax.Regexp) {
	if text.Len() > longestSample {
		return
	}
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		text.WriteRune(d.inClass(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		// People often leave the dot in a host's name unescaped.
		text.WriteByte('.')
	case syntax.OpAlternate:
		d.writeMatch(text, pick(d, re.Sub))
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range re.Sub {
			d.writeMatch(text, part)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		d.writeRepeats(text, re)
	}
}

func (d *dice) writeRepeats(text *strings.Builder, re *syntax.Regexp) {
	repeated := re.Sub[0]
	isAnyText := re.Op != syntax.OpQuest && re.Op != syntax.OpRepeat && (repeated.Op == syntax.OpAnyChar || repeated.Op == syntax.OpAnyCharNotNL)
	times := d.IntN(2)
	switch {
	case isAnyText:
		text.WriteString(pick(d, words))
		return
	case re.Op == syntax.OpRepeat:
		times = re.Min
	case re.Op == syntax.OpPlus:
		times++
	}
	for range times {
		d.writeMatch(text, repeated)
	}
}

// inClass takes the pairs of a class's first and last characters, and prefers those that names may have.
func (d *dice) inClass(ranges []rune) rune {
	var usual []rune
	for _, r := range "abc12" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				usual = append(usual, r)
			}
		}
	}
	switch {
	case usual != nil:
		return pick(d, usual)
	case len(ranges) > 0:
		return pick(d, ranges)
	default:
		return 'a'
	}
}
