package offline

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// subject is what a request was about: the object in a document, or a Pod that was made from its template.
type subject struct {
	yamlread.Document
	isPod bool
}

// ObjectName names the subject for a person, as in "Pod of Deployment shop/web".
func (s subject) ObjectName() string { return subjectAt(s.Location(), s.isPod).Name }

// Locate is ObjectName with the file and the line.
func (s subject) Locate() string { return subjectAt(s.Location(), s.isPod).Locate() }

// subjectAt returns the location of an object, or of a Pod that was made from it.
func subjectAt(object yamlread.Location, isPod bool) yamlread.Location {
	if isPod {
		object.Name = "Pod of " + object.Name
	}
	return object
}
