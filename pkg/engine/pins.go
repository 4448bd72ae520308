package engine

import (
	"path"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
)

// A request can bring digests that a rule resolved for some other object: a Pod those of its
// template, and an undo or a backup those of its time. They hold, wherever their tags have gone.

// inheritDigests notes those digests, and returns the user's own object for the rules to run on.
// A workload's rules find the digests when they resolve the tags, so the record says again that
// they are ours to renew. A Pod gets them at once, since other rules may match it than its template.
func (c *call) inheritDigests(own *jsontree.Node) *jsontree.Node {
	if !slices.ContainsFunc(c.start.Undone, c.isFromRegistry) {
		return own
	}
	c.inherited = map[string]string{}
	h := c.history()
	pods := c.describedKind().Pods(c.objectType(), own)
	sent, stored := pods.In(h.Bare), pods.In(h.PairedOldBare)
	return pods.Edit(own, func(i int, pod *jsontree.Node) *jsontree.Node {
		for _, list := range kubeschema.ContainerLists {
			containers := pod.Get("spec", list)
			if len(containers.Items()) == 0 {
				continue
			}
			sentImages, storedImages := imagesByName(sent[i], list), imagesByName(stored[i], list)
			edited := slices.Clone(containers.Items())
			for j, container := range edited {
				// A digest that is stored here already is no inheritance. A rollout resolves its tag anew.
				if name := container.Get("name").Text(); sentImages[name] != storedImages[name] {
					edited[j] = c.inheritDigest(container, sentImages[name])
				}
			}
			if !slices.Equal(edited, containers.Items()) {
				pod = pod.Put([]string{"spec", list}, containers.WithItems(edited))
			}
		}
		return pod
	})
}

// inheritDigest is inheritDigests for one of the user's own containers, and the image that the request has for it.
func (c *call) inheritDigest(container *jsontree.Node, sentImage string) *jsontree.Node {
	ownImage := container.Get("image").Text()
	ownTag, ownDigest := celenv.Unpin(ownImage)
	sentTag, digest := celenv.Unpin(sentImage)
	if digest == "" || ownDigest != "" {
		return container
	}
	c.inherited[sentTag] = digest
	if path.Base(ownTag) != path.Base(sentTag) {
		return container // A rule has put another image in its place, and not only moved it to a mirror.
	}
	if c.inherited[ownTag] == "" {
		c.inherited[ownTag] = digest
	}
	if !c.history().IsFromTemplate() {
		return container
	}
	return container.With(jsontree.Member{Key: "image", Value: jsontree.NewString(celenv.Pin(ownImage, digest))})
}

func (c *call) isFromRegistry(edit record.Undone) bool {
	r := c.rules.Rule(edit.Rule)
	return r != nil && r.AsksRegistries()
}

func imagesByName(pod *jsontree.Node, list string) map[string]string {
	images := map[string]string{}
	for _, container := range pod.Get("spec", list).Items() {
		images[container.Get("name").Text()] = container.Get("image").Text()
	}
	return images
}
