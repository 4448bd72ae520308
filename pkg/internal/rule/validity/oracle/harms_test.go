//go:build !unit

package oracle_test

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// harm is a reason to leave out an edit that the API server would accept.
// This file judges each from the objects alone, with none of the engine's code.
type harm string

const (
	harmRootUser      harm = "runAsNonRoot beside user 0"
	harmDoubleMount   harm = "two mounts on one directory"
	harmLaterVariable harm = "a variable that refers to a later one"
	harmDisowned      harm = "a label or the owner of a controller's object"
	harmCutShort      harm = "a tighter limit on work that has started"
	harmToken         harm = "a token in a Pod that is to have none"
	harmOtherSpelling harm = "a setting that is there in another spelling"
	harmChildRefused  harm = "a template whose Pods, Jobs or claims are refused"
)

// tokenVolumePrefix starts the name of the volume that the ServiceAccount plugin adds.
const tokenVolumePrefix = "kube-api-access-"

var containerLists = []string{kubeschema.InitContainers, kubeschema.AppContainers}

// harmOf returns a harm that edited does and base does not, or "".
func (t *trial) harmOf(base, edited *jsontree.Node) harm {
	k := t.write.kind
	had := containerHarms(k.Pod(t.sent), k.Pod(base))
	for _, found := range containerHarms(k.Pod(t.sent), k.Pod(edited)) {
		if !slices.Contains(had, found) {
			return found.harm
		}
	}
	switch {
	case t.disowns(edited):
		return harmDisowned
	case t.cutsShort(edited):
		return harmCutShort
	default:
		return ""
	}
}

type containerHarm struct {
	harm               harm
	container, subject string
}

func containerHarms(sentPod, pod *jsontree.Node) []containerHarm {
	var found []containerHarm
	for _, container := range containersOf(pod) {
		name := container.Get("name").Text()
		setting := func(field string) string {
			return cmp.Or(container.Get("securityContext", field).Text(), pod.Get("spec", "securityContext", field).Text())
		}
		if setting("runAsNonRoot") == "true" && setting("runAsUser") == "0" {
			found = append(found, containerHarm{harmRootUser, name, ""})
		}
		var directories []string
		for _, mount := range container.Get("volumeMounts").Items() {
			directory := path.Join("/", mount.Get("mountPath").Text())
			if slices.Contains(directories, directory) {
				found = append(found, containerHarm{harmDoubleMount, name, directory})
			}
			directories = append(directories, directory)
		}
		if writesLaterReference(named(containersOf(sentPod), name), container) {
			found = append(found, containerHarm{harmLaterVariable, name, ""})
		}
	}
	return found
}

// writesLaterReference reports whether a new or changed variable refers to one that is defined only after it.
func writesLaterReference(sent, container *jsontree.Node) bool {
	variables := container.Get("env").Items()
	for i, variable := range variables {
		if !lacking(sent.Get("env"))(variable) {
			continue
		}
		value := strings.ReplaceAll(variable.Get("value").Text(), "$$", "")
		for _, later := range variables[i+1:] {
			name := later.Get("name").Text()
			if strings.Contains(value, "$("+name+")") && named(variables[:i+1], name) == nil {
				return true
			}
		}
	}
	return false
}

func containersOf(pod *jsontree.Node) []*jsontree.Node {
	var containers []*jsontree.Node
	for _, list := range containerLists {
		containers = append(containers, pod.Get("spec", list).Items()...)
	}
	return containers
}

func named(items []*jsontree.Node, name string) *jsontree.Node {
	for _, item := range items {
		if item.Get("name").Text() == name {
			return item
		}
	}
	return nil
}

// disowns reports whether a Pod or a ReplicaSet loses its controller, or a label by which that may select it.
func (t *trial) disowns(edited *jsontree.Node) bool {
	owners := t.sent.Get("metadata", "ownerReferences").Items()
	controller := slices.IndexFunc(owners, func(owner *jsontree.Node) bool { return owner.Get("controller").Text() == "true" })
	if kind := t.write.kind.Kind.Kind; controller < 0 || kind != "Pod" && kind != "ReplicaSet" {
		return false
	}
	for _, label := range t.sent.Get("metadata", "labels").Members() {
		value := edited.Get("metadata", "labels", label.Key)
		restored := t.stored != nil && jsontree.Equal(value, t.stored.Get("metadata", "labels", label.Key))
		if !jsontree.Equal(value, label.Value) && !restored {
			return true
		}
	}
	return lacking(edited.Get("metadata", "ownerReferences"))(owners[controller])
}

// workLimits has each limit of a Job, and what the API server fills in if it is absent.
var workLimits = map[string]*jsontree.Node{
	"activeDeadlineSeconds": nil, "maxFailedIndexes": nil, "backoffLimit": jsontree.NewInt(6), "parallelism": jsontree.NewInt(1),
}

// cutsShort reports whether a started Pod or Job gets a limit below both the stored one and the one that was sent.
func (t *trial) cutsShort(edited *jsontree.Node) bool {
	if t.stored.Get("status", "startTime") == nil {
		return false
	}
	for field, ifAbsent := range workLimits {
		limit := cmp.Or(edited.Get("spec", field), ifAbsent)
		if t.write.kind.GroupKind == kubeschema.PodKind {
			limit = edited.Get("spec", field)
		}
		if isBelow(limit, t.sent.Get("spec", field)) && isBelow(limit, t.stored.Get("spec", field)) {
			return true
		}
	}
	suspended := func(job *jsontree.Node) bool { return job.Get("spec", "suspend").Text() == "true" }
	return suspended(edited) && !suspended(t.sent) && !suspended(t.stored)
}

// isBelow takes an absent limit for an endless one.
func isBelow(limit, other *jsontree.Node) bool {
	value, err := strconv.Atoi(limit.Text())
	if err != nil {
		return false
	}
	otherValue, err := strconv.Atoi(other.Text())
	return err != nil || value < otherValue
}

// restoresToken reports whether edited has the token's volume or mount that went when a rule turned automounting off.
func (t *trial) restoresToken(edited *jsontree.Node) bool {
	hasToken := func(pod *jsontree.Node) bool {
		return strings.Contains(string(pod.Get("spec").JSON()), tokenVolumePrefix)
	}
	restores := t.kept.Get("spec", "automountServiceAccountToken").Text() == "false" && !hasToken(t.kept) && hasToken(edited)
	if restores {
		t.harms = append(t.harms, harmToken)
	}
	return restores
}
