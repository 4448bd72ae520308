package cluster

import (
	"fmt"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Places in a Knative Service or Configuration.
var (
	templatePath            = jsontree.Pointer{"spec", "template"}
	revisionNamePath        = jsontree.Pointer{"spec", "template", "metadata", "name"}
	templateAnnotationsPath = jsontree.Pointer{"spec", "template", "metadata", "annotations"}
	trafficPath             = jsontree.Pointer{"spec", "traffic"}
)

// withNewRevision completes a change to the template of a Knative Service or Configuration,
// of which Knative makes a new revision. It leaves any other change as it is.
func withNewRevision(change Change, stored *jsontree.Node) (Change, error) {
	if jsontree.Equal(stored.Get(templatePath...), change.Object.Get(templatePath...)) {
		return change, nil
	}
	name := revisionName(stored)
	if name != "" && name == revisionName(change.Object) {
		// A revision never changes, so Knative refuses a new template under the old name.
		// Like kn, we leave it to Knative to choose a name that is free.
		patch, err := appendOperation(change.Patch, operation{Op: "remove", Path: revisionNamePath.String()})
		if err != nil {
			return Change{}, err
		}
		change.Patch = patch
		change.Object = change.Object.Put(revisionNamePath, nil)
		change.Notes = append(change.Notes, fmt.Sprintf(
			"note: revision %s cannot change, so spec.template.metadata.name is removed, and Knative will name the new revision", name))
	}
	change.Notes = append(change.Notes, pinnedTrafficNotes(change.Object)...)
	return change, nil
}

func revisionName(object *jsontree.Node) string { return object.Get(revisionNamePath...).Text() }

// pinnedTrafficNotes tells of the requests that a new revision will not get. The traffic
// itself needs no edit, since Knative keeps a revision for as long as a route names it.
func pinnedTrafficNotes(service *jsontree.Node) []string {
	var notes []string
	for _, target := range service.Get(trafficPath...).Items() {
		revision := target.Get("revisionName").Text()
		percent, _ := strconv.Atoi(target.Get("percent").Text()) // A target with no percent gets no requests.
		if revision != "" && revision != revisionName(service) && percent > 0 {
			notes = append(notes, fmt.Sprintf("note: spec.traffic keeps %d%% of requests on revision %s, which does not get this change", percent, revision))
		}
	}
	return notes
}
