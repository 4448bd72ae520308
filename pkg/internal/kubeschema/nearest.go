package kubeschema

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that a wrong one most likely stands for, and how
// many edits apart they are, ignoring case.
func Nearest(wrong string, names []string) (nearest string, distance int) {
	wrong = strings.ToLower(wrong[:min(len(wrong), 64)])
	for _, name := range names {
		d := typoDistance(wrong, strings.ToLower(name))
		if nearest == "" || d < distance {
			nearest = name
			distance = d
		}
	}
	return nearest, distance
}

// typoDistance is the edit distance, lowered for the mistakes that people often make.
func typoDistance(wrong, name string) int {
	distance := levenshtein.ComputeDistance(wrong, name)
	switch {
	case distance == 2 && slices.Equal(sortedLetters(wrong), sortedLetters(name)):
		// Swapping two letters is one slip, though it takes two edits.
		return 1
	case distance > 2 && len(wrong) > 2 && strings.Contains(name, wrong):
		// Someone who wrote part of a long name meant that name, and not an unrelated
		// short one that happens to be fewer edits away.
		return 2
	default:
		return distance
	}
}

func sortedLetters(text string) []byte {
	return slices.Sorted(slices.Values([]byte(text)))
}
