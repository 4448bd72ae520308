package celenv

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types/ref"
	"k8s.io/utils/lru"
)

// One search takes time in proportion to the text times the pattern. But a search for all
// matches can read the rest of the text again for each of them, as a*b|a does in "aaaa". The
// arguments' sizes do not show that, so the searches are tried first, one by one, and counted.

const (
	// longestPattern bounds the work of parsing a pattern, where a few bytes can name a large class of characters.
	longestPattern = 10_000
	// stepsPerUnit is how many times one instruction of a pattern can be tried on one byte for a unit of cost.
	stepsPerUnit = 10
)

func extractCost(args []ref.Val) int {
	return meterFor(textOf(args[1])).searchCost(len(textOf(args[0])))
}

func extractAllCost(args []ref.Val) int {
	cost, _ := meterFor(textOf(args[1])).findAll(textOf(args[0]))
	return cost
}

// regexReplaceCost adds the text that is written. Each \1 in the replacement repeats
// a part of each match, and so at most the whole text.
func regexReplaceCost(args []ref.Val) int {
	text, replacement := textOf(args[0]), textOf(args[2])
	cost, matches := meterFor(textOf(args[1])).findAll(text)
	written := matches*len(replacement) + (1+strings.Count(replacement, `\`))*len(text)
	return cost + written/bytesPerUnit
}

// patternMeter measures the searches for one pattern.
type patternMeter struct {
	// size is about how many instructions the pattern compiles to.
	size int
	// first finds the first match in a text. next finds one that follows the text's first
	// character, which it needs to see to get ^ and \b right. Both are nil if the pattern
	// is not valid, or too large to compile.
	first, next *regexp.Regexp
}

// patternMeters spares the patterns that rules write out from being compiled for every call.
var patternMeters = lru.New(64)

// largestKept keeps patterns that come from objects from pinning much memory in patternMeters.
const largestKept = 256

func meterFor(pattern string) *patternMeter {
	if cached, ok := patternMeters.Get(pattern); ok {
		return cached.(*patternMeter)
	}
	meter := newPatternMeter(pattern)
	if max(meter.size, len(pattern)) <= largestKept {
		patternMeters.Add(pattern, meter)
	}
	return meter
}

func newPatternMeter(pattern string) *patternMeter {
	tooLarge := &patternMeter{size: overLimit}
	if len(pattern) > longestPattern {
		return tooLarge
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		// The call reports the error.
		return &patternMeter{}
	}
	size := instructionsOf(tree)
	if size > longestPattern {
		return tooLarge
	}
	first, firstErr := regexp.Compile(pattern)
	// The pattern is printed anew, since as written it may end in a \Q that is never closed.
	next, nextErr := regexp.Compile("(?s:.)(?:" + tree.String() + ")")
	if firstErr != nil || nextErr != nil {
		return tooLarge
	}
	return &patternMeter{size: size, first: first, next: next}
}

// instructionsOf counts a{100} as a hundred, without compiling it.
func instructionsOf(tree *syntax.Regexp) int {
	if tree.Op == syntax.OpLiteral {
		return len(tree.Rune)
	}
	inner := 0
	for _, sub := range tree.Sub {
		inner += instructionsOf(sub)
	}
	if tree.Op == syntax.OpRepeat {
		inner *= max(tree.Min, tree.Max, 1)
	}
	return 1 + inner
}

// searchCost is that of compiling the pattern, and of reading so many bytes with it.
func (m *patternMeter) searchCost(bytes int) int {
	return m.size + m.size*bytes/stepsPerUnit
}

// findAll returns the cost of finding every match, and how many there are. It stops at the cost limit.
func (m *patternMeter) findAll(text string) (cost, matches int) {
	cost = m.searchCost(len(text))
	if m.first == nil || cost >= overLimit {
		return cost, 0
	}
	pattern, start, bytesRead := m.first, 0, 0
	for cost < overLimit {
		rest := strings.NewReader(text[start:])
		match := pattern.FindReaderIndex(rest)
		bytesRead += len(text) - start - rest.Len()
		// Each match is kept, with the place of each of its groups.
		cost = m.searchCost(bytesRead) + matches*(1+m.first.NumSubexp())
		if match == nil {
			break
		}
		matches++
		// The next search starts at the last character that this one took, or, if
		// the match is empty, at the character after it.
		end := start + match[1]
		_, lastSize := utf8.DecodeLastRuneInString(text[:end])
		_, contextSize := utf8.DecodeRuneInString(text[start+match[0]:])
		isEmpty := match[0] == match[1] || pattern == m.next && match[1]-match[0] == contextSize
		start = end - lastSize
		if isEmpty {
			start = end
		}
		pattern = m.next
	}
	return cost, matches
}
