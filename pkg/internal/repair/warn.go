package repair

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// warnOfUnknownField keeps a mend from hiding a misspelt path, which would
// otherwise turn a patch that fails into one that does nothing.
func (m *mender) warnOfUnknownField(p place) {
	if !m.noted {
		return
	}
	for level, token := range p.path {
		if p.values[level+1] != nil || p.hints[level].Shape != schema.Struct {
			continue
		}
		if _, err := p.hints[level].Lookup(token); err != nil {
			m.note("warning", "in %s: %v", show(p.path[:level]), err)
			return
		}
	}
}

// maxNamed is how many lost entries a warning names.
const maxNamed = 5

// warnOfWipe warns if adding value at p throws away part of a map or list.
func (m *mender) warnOfWipe(p place, value *jsontree.Node) {
	if p.isItem() {
		return
	}
	lost := lostFrom(p.value(), value, "")
	if len(lost) > maxNamed {
		lost = append(lost[:maxNamed], fmt.Sprintf("and %d more", len(lost)-maxNamed))
	}
	if len(lost) > 0 {
		m.note("warning", "%s exists and is overwritten whole, which wipes %s; to keep what is there, add below it",
			show(p.path), strings.Join(lost, ", "))
	}
}

// lostFrom names the keys and items of old that value does not have.
func lostFrom(old, value *jsontree.Node, prefix string) (lost []string) {
	for _, member := range old.Members() {
		if kept := value.Get(member.Key); kept != nil {
			lost = append(lost, lostFrom(member.Value, kept, prefix+member.Key+"/")...)
		} else {
			lost = append(lost, prefix+member.Key)
		}
	}
	kept := make(map[string]bool, len(value.Items()))
	for _, item := range value.Items() {
		kept[canonical(item)] = true
	}
	for i, item := range old.Items() {
		if !kept[canonical(item)] {
			lost = append(lost, "item "+prefix+strconv.Itoa(i))
		}
	}
	return lost
}
