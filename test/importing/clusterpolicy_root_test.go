package importing_test

import (
	"fmt"
	"slices"
	"strings"
)

// differsByRoot reports whether a result is what we promise where Kyverno's has a container that cannot start.
// Rules that deny must refuse it. Others must give the same, but for runAsNonRoot.
func differsByRoot(rules string, theirs object, ours result) bool {
	if !hasRootThatCannotStart(theirs) {
		return false
	}
	if strings.Contains(rules, "\n  onError: Deny") {
		return strings.Contains(ours.failure, "runAsNonRoot")
	}
	return ours.failure == "" && len(diffLines("", withoutNonRoot(theirs), withoutNonRoot(asStored(ours.object)))) == 0
}

func hasRootThatCannotStart(o object) bool {
	spec := podSpecOf(o)
	ofPod, _ := spec["securityContext"].(object)
	app, _ := spec["containers"].([]any)
	initial, _ := spec["initContainers"].([]any)
	return slices.ContainsFunc(slices.Concat(app, initial), func(container any) bool {
		own, _ := container.(object)["securityContext"].(object)
		effective := joined(ofPod, own)
		return effective["runAsNonRoot"] == true && fmt.Sprint(effective["runAsUser"]) == "0"
	})
}

func withoutNonRoot(value any) any {
	switch value := value.(type) {
	case object:
		rest := object{}
		for key, member := range value {
			member = withoutNonRoot(member)
			if emptied, isMap := member.(object); key != "runAsNonRoot" && (!isMap || len(emptied) > 0) {
				rest[key] = member
			}
		}
		return rest
	case []any:
		var items []any
		for _, item := range value {
			items = append(items, withoutNonRoot(item))
		}
		return items
	default:
		return value
	}
}
