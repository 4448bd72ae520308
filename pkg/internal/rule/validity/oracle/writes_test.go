//go:build !unit

package oracle_test

import (
	"net/http"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// write is a create or an update that the API server accepts without kubegraft.
type write struct {
	kind     *kind
	manifest *jsontree.Node
	// sent is the manifest as a webhook gets it, after defaulting and the admission plugins.
	sent *jsontree.Node
	// stored is nil for a create.
	stored *jsontree.Node
}

func (g *generator) drawWrite(c *client) *write {
	create := &write{kind: g.kind}
	for create.sent == nil && c.err == nil {
		create.offer(c, g.expand(g.kind.manifest))
	}
	for range 1 + g.IntN(6) {
		create.offer(c, g.withPieces(create.manifest))
	}
	if c.err != nil || g.chance(65) {
		return create
	}

	stored := c.mustSend(http.MethodPost, c.collection(g.kind), create.manifest)
	if hasWork := g.kind.GroupKind == kubeschema.PodKind || g.kind.Kind.Kind == "Job"; hasWork && g.chance(50) {
		stored = start(c, g.kind, stored)
	}
	update := &write{kind: g.kind, stored: stored}
	// A client sends either its own manifest again, or what it has read.
	if g.chance(40) {
		version := []string{"metadata", "resourceVersion"}
		update.offer(c, create.manifest.Put(version, stored.Get(version...)))
	}
	if update.sent == nil {
		update.offer(c, stored)
	}
	for range g.IntN(4) {
		update.offer(c, g.withPieces(update.manifest))
	}
	if update.sent == nil {
		c.mustSend(http.MethodPut, c.path(g.kind, stored), stored)
	}
	return update
}

// start does to a Pod's or a Job's status what a kubelet or the Job controller would.
func start(c *client, k *kind, stored *jsontree.Node) *jsontree.Node {
	return c.mustSend(http.MethodPatch, c.path(k, stored)+"/status", parseYAML(`{status: {startTime: "2020-01-01T00:00:00Z"}}`))
}

// offer makes a manifest the write's own, if the API server accepts it.
func (w *write) offer(c *client, manifest *jsontree.Node) {
	if usesUnavailable(w.kind.version.Type, manifest) {
		return
	}
	a := c.dryRun(&write{kind: w.kind, manifest: manifest, stored: w.stored}, nil)
	if !a.accepted() {
		return
	}
	// A custom kind stores any template, so most would soon be nonsense if only that were asked.
	if !w.kind.Builtin && c.refusalOfChildren(w.kind, manifest) != "" {
		return
	}
	w.manifest, w.sent = manifest, a.reviews[0].object
}

// withPieces returns a manifest with a little more in it.
func (g *generator) withPieces(manifest *jsontree.Node) *jsontree.Node {
	for range 1 + g.IntN(3) {
		p := g.anyPiece()
		s := g.stepAt(p.target, actionSet)
		s.fragment = g.expand(p.pattern)
		if g.chance(10) {
			s.fragment = g.vary(s.selfType(g.kind), s.fragment)
		}
		if edited, err := s.apply(g.kind, manifest); err == nil {
			manifest = edited
		}
	}
	return manifest
}

// usesUnavailable reports whether a value has something that this API server would drop after admission.
func usesUnavailable(t *kubeschema.Type, value *jsontree.Node) bool {
	for _, member := range value.Members() {
		if t.Unavailable[member.Key] != "" || usesUnavailable(t.Child(member.Key), member.Value) {
			return true
		}
	}
	inItem := func(item *jsontree.Node) bool { return usesUnavailable(t.Item(), item) }
	return slices.ContainsFunc(value.Items(), inItem) || value.IsScalar() && t.Unavailable[value.Text()] != ""
}
