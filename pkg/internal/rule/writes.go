package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// MayWrite reports whether a step's fragment may reach the value at keys, which
// lead from the top of the object and pass over list items.
func (p *Plan) MayWrite(keys []string) bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.mayWrite(keys) })
}

// start returns the map keys that lead to what the step works on.
func (s *Step) start(target TargetPath) []string {
	return target.Path.Join(s.Each...).MapKeys()
}

func (s *Step) mayWrite(keys []string) bool {
	return s.Fragment != nil && slices.ContainsFunc(s.Paths, func(target TargetPath) bool {
		start := s.start(target)
		return overlap(start, keys) && s.Fragment.Reaches(keys[min(len(start), len(keys)):])
	})
}

func (s *Step) mayRemove(keys []string) bool {
	for _, target := range s.Paths {
		for _, path := range s.Remove {
			if overlap(slices.Concat(s.start(target), path.MapKeys()), keys) {
				return true
			}
		}
	}
	return false
}

func (s *Step) mayRespell() bool {
	names := func(path fieldpath.Path) bool { return slices.ContainsFunc(path.MapKeys(), kubeschema.IsSpelling) }
	return names(s.Each) || slices.ContainsFunc(s.Remove, names) || s.Fragment != nil && s.Fragment.MayHaveKey(kubeschema.IsSpelling)
}

// overlap reports whether one path starts with the other.
func overlap(a, b []string) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}
