package repair

import "github.com/kubegraft/kubegraft/pkg/internal/kubeschema"

// warnOfUnknownField keeps a mend from hiding a misspelt path, which would
// otherwise turn a patch that fails into one that does nothing.
func (m *mender) warnOfUnknownField(p place) {
	if !m.noted {
		return
	}
	for level, token := range p.path {
		if p.values[level+1] != nil || p.hints[level].Shape != kubeschema.Struct {
			continue
		}
		if _, err := p.hints[level].Lookup(token); err != nil {
			m.note("warning", "in %s: %v", show(p.path[:level]), err)
			return
		}
	}
}
