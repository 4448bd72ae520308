package engine

import (
	"cmp"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/replay"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// prove returns the patch that makes the intended object, and that object's text. It
// returns an error instead if a replay of the patch on the request's object gives anything else.
func (c *call) prove(intended *jsontree.Node) (patch, object []byte, err error) {
	intended = c.partFromPod(intended)
	edits, hasWholeList := c.editsToSend(intended)
	if len(edits) == 0 {
		return nil, nil, nil
	}
	regions := c.regions()
	if hasWholeList {
		// A whole list has the user's values too, and only what the rules wrote is held to its type.
		precise := c.encode(jsontree.Diff(c.requested, intended))
		if err := replay.Types(precise, regions...); err != nil {
			return nil, nil, err
		}
		regions = nil
	}
	patch = c.encode(edits)
	object = intended.JSON()
	if err := replay.Patch(c.request.Object.Raw, patch, object, regions...); err != nil {
		return nil, nil, err
	}
	return patch, object, nil
}

func (c *call) editsToSend(intended *jsontree.Node) (edits []jsontree.Edit, hasWholeList bool) {
	if c.options.WholeLists {
		return jsontree.DiffWithWholeLists(c.requested, intended)
	}
	return jsontree.Diff(c.requested, intended), false
}

// regions are the parts of the object whose Go types are known.
func (c *call) regions() []replay.Region {
	write := c.write()
	if write.Kind.Builtin {
		return []replay.Region{{Type: write.Version.Go}}
	}
	regions := []replay.Region{{Path: []string{"metadata"}, Type: reflect.TypeFor[metav1.ObjectMeta]()}}
	for i, path := range write.Kind.PodPaths {
		if !write.Kind.HasPod || len(kubeschema.PodsBelow(write.Kind.PodPaths[i:i+1], write.Version.Type, c.object).Nodes()) == 0 {
			continue
		}
		region := replay.Region{Path: make([]string, len(path)), Type: reflect.TypeFor[corev1.PodTemplateSpec]()}
		for depth, segment := range path {
			region.Path[depth] = cmp.Or(segment.Key, replay.EveryItem)
		}
		regions = append(regions, region)
	}
	return regions
}

// reportUnproven fails the rules that had a part in a patch which did not survive its replay.
func (c *call) reportUnproven(result *Result, err error, traces map[*candidate]*RuleTrace) {
	var names []string
	report := result.warn
	for _, r := range c.candidates {
		if trace := traces[r]; trace == nil || trace.Outcome != Applied {
			continue
		}
		names = append(names, fmt.Sprintf("%q", r.Name))
		if r.Denies() {
			report = result.deny
		}
	}
	result.Fault = &Fault{Kind: FaultVerification, Detail: err.Error()}
	result.dropEdits(Failed, "verification: "+err.Error())
	report("verification failed, so nothing was changed by %s: %v", brief(names), err)
}
