package repair

import "github.com/kubegraft/kubegraft/pkg/internal/kubeschema"

// warnOfUnknownField warns if a mended operation's path has a field that Kubernetes does
// not know. The path may be misspelt, and the mend would then have turned a patch that
// fails into one that silently does nothing.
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
