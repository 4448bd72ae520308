package offline

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// subject is what a request was about: the object in a document, or a Pod that was made from its template.
type subject struct {
	yamlread.Document
	isPod bool
}

// ObjectName names the subject for a person, as in "Pod of Deployment shop/web".
func (s subject) ObjectName() string {
	if s.isPod {
		return "Pod of " + s.Document.ObjectName()
	}
	return s.Document.ObjectName()
}

// Locate is ObjectName with the file and the line.
func (s subject) Locate() string { return fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.ObjectName()) }
