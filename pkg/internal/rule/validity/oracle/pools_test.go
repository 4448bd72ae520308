//go:build !unit

package oracle_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// pools are what testdata has to draw from.
type pools struct {
	catalog *kubeschema.Catalog
	values  map[string]string
	// kinds has each kind as many times as its weight.
	kinds []*kind
}

// kind is a kind in the version that the test writes.
type kind struct {
	*kubeschema.Kind
	version  kubeschema.Version
	manifest string
	// ownTopics name the kind, and sharedTopics are about any metadata or any pod.
	ownTopics, sharedTopics []topic
}

// topic is pieces that bear on each other.
type topic []piece

// piece is a pattern for a fragment, which is as good for building an object as for a rule.
type piece struct {
	target  v1alpha1.Target
	pattern string
}

type writtenKind struct {
	APIVersion, Kind string
	Weight           int
	Manifest         string
}

type writtenTopic struct {
	Kinds                   []string
	Object, Pod, Containers []string
}

func readPools(t *testing.T, catalog *kubeschema.Catalog) *pools {
	t.Helper()
	p := &pools{catalog: catalog}
	readYAML(t, "testdata/values.yaml", &p.values)
	topics := readTopics(t)
	for _, written := range readKinds(t) {
		gvk := written.typeMeta().GroupVersionKind()
		k := &kind{Kind: catalog.Kind(gvk.GroupKind())}
		k.version = k.Version(gvk.Version)
		k.manifest = "{apiVersion: " + written.APIVersion + ", kind: " + written.Kind + ", " + written.Manifest + "}"
		for _, candidate := range topics {
			switch {
			case slices.Contains(candidate.Kinds, written.Kind):
				k.ownTopics = append(k.ownTopics, candidate.pieces())
			case slices.Contains(candidate.Kinds, "*"), candidate.Kinds == nil && k.HasPod:
				k.sharedTopics = append(k.sharedTopics, candidate.pieces())
			}
		}
		p.kinds = append(p.kinds, slices.Repeat([]*kind{k}, written.Weight)...)
	}
	return p
}

func readKinds(t *testing.T) []writtenKind {
	t.Helper()
	var kinds []writtenKind
	readYAML(t, "testdata/kinds.yaml", &kinds)
	return kinds
}

func (w writtenKind) typeMeta() *metav1.TypeMeta {
	return &metav1.TypeMeta{APIVersion: w.APIVersion, Kind: w.Kind}
}

func readTopics(t *testing.T) []writtenTopic {
	t.Helper()
	files, err := filepath.Glob("testdata/topics/*.yaml")
	testenv.Must(t, err)
	var all []writtenTopic
	for _, file := range files {
		var topics []writtenTopic
		readYAML(t, file, &topics)
		all = append(all, topics...)
	}
	return all
}

func (w writtenTopic) pieces() topic {
	var pieces topic
	add := func(target v1alpha1.Target, patterns []string) {
		for _, pattern := range patterns {
			pieces = append(pieces, piece{target, "{" + pattern + "}"})
		}
	}
	add(v1alpha1.TargetObject, w.Object)
	add(v1alpha1.TargetPod, w.Pod)
	add(v1alpha1.TargetContainers, w.Containers)
	return pieces
}

// generator draws an object of one kind, or rules for it.
type generator struct {
	*rand.Rand
	pools        *pools
	workerValues map[string]string
	kind         *kind
	// topics are the few that most pieces come from.
	topics []topic
	// mistakes is set while values may be drawn that are meant to be wrong.
	mistakes bool
}

func newGenerator(p *pools, workerValues map[string]string, source rand.Source) *generator {
	g := &generator{Rand: rand.New(source), pools: p, workerValues: workerValues}
	g.kind = pick(g, p.kinds)
	g.topics = []topic{g.anyTopic()}
	if g.chance(50) {
		g.topics = append(g.topics, g.anyTopic())
	}
	return g
}

// withSource returns a generator for the same kind and topics.
func (g *generator) withSource(source rand.Source) *generator {
	other := *g
	other.Rand = rand.New(source)
	return &other
}

func (g *generator) anyTopic() topic {
	ownPercent := 90
	if g.kind.HasPod {
		ownPercent = 55
	}
	if g.kind.ownTopics != nil && g.chance(ownPercent) {
		return pick(g, g.kind.ownTopics)
	}
	return pick(g, g.kind.sharedTopics)
}

func (g *generator) anyPiece() piece {
	if g.chance(10) {
		return pick(g, g.anyTopic())
	}
	return pick(g, pick(g, g.topics))
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, options []T) T { return options[g.IntN(len(options))] }
