package rerun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// trial is one made-up request. It also stands in for the cluster and the registries, and makes up their answers.
type trial struct {
	world   *world
	builder *builder
	// request is nil if what was made up is no request.
	request *admissionv1.AdmissionRequest
	// valuesOfImages is made up when it is first needed.
	valuesOfImages map[string]string
}

func (w *world) newTrial(catalog *kubeschema.Catalog, number int) trial {
	d := &dice{rand.New(rand.NewPCG(uint64(w.number), uint64(number)))}
	b := &builder{dice: d, room: mostValues}
	b.heedRead = pick(d, []float64{1, 1, 0.9, 0.6})
	b.heedWritten = pick(d, []float64{1, 0.8, 0.5})
	t := trial{world: w, builder: b}

	details := b.required(w.request)
	object := t.identified(b.required(w.object))
	var oldObject *jsontree.Node
	if t.isUpdate(details.Get("operation").Text()) {
		oldObject = t.storedFormOf(object)
	}
	request, err := catalog.NewRequest(object, oldObject)
	if err != nil {
		return t
	}
	request.SubResource = string(w.kind.Subresource)
	// A made-up value of the wrong type is left out, and the rest is kept.
	_ = json.Unmarshal(details.Get("userInfo").JSON(), &request.UserInfo)
	_ = json.Unmarshal(details.Get("dryRun").JSON(), request.DryRun)
	t.request = request
	return t
}

// identified gives an object its kind, and a name and a namespace if it has none.
func (t *trial) identified(object *jsontree.Node) *jsontree.Node {
	kind := t.world.kind.WithVersion(cmp.Or(t.world.version.Name, "v1"))
	if t.world.kind.IsStandIn() {
		kind.Kind = cmp.Or(object.Get("kind").Text(), "Example")
	}
	if kind.Group == kubeschema.AnyName {
		kind.Group = hosts[0]
	}
	object = object.With(
		jsontree.Member{Key: "apiVersion", Value: jsontree.NewString(kind.GroupVersion().String())},
		jsontree.Member{Key: "kind", Value: jsontree.NewString(kind.Kind)},
	)
	for _, key := range []string{"name", "namespace"} {
		if object.Get("metadata", key).Text() == "" {
			object = object.Put([]string{"metadata", key}, jsontree.NewString(words[0]))
		}
	}
	if t.world.kind.Scope == kubeschema.Cluster {
		object = object.Put([]string{"metadata", "namespace"}, nil)
	}
	return object
}

// isUpdate takes the operation that the rules' tests have suggested, or any other text.
func (t *trial) isUpdate(suggested string) bool {
	switch {
	case t.world.kind.Subresource != "":
		return t.world.kind.Subresource != kubeschema.BindingSubresource
	case suggested == string(admissionv1.Create) || suggested == string(admissionv1.Update):
		return suggested == string(admissionv1.Update)
	default:
		matters := suggested != "" || t.world.oldObject.fields != nil || t.world.oldObject.isRead
		return matters && t.builder.chance(0.6)
	}
}

func (t *trial) storedFormOf(object *jsontree.Node) *jsontree.Node {
	if t.world.kind.Subresource == kubeschema.EphemeralSubresource {
		return object.Put([]string{"spec", kubeschema.EphemeralContainers}, nil)
	}
	if t.world.oldObject.fields == nil || t.builder.chance(0.3) {
		return object
	}
	return t.identified(t.builder.required(t.world.oldObject))
}

// id is equal for two trials just when they have the same request.
func (t *trial) id() string {
	r := t.request
	return fmt.Sprintf("%s %s %v %v", r.Object.Raw, r.OldObject.Raw, r.UserInfo, *r.DryRun)
}

// Metadata makes up a namespace.
func (t *trial) Metadata(context.Context, string) (*metav1.ObjectMeta, error) {
	metadata := t.builder.required(t.world.namespace.peek([]string{"metadata"}))
	return &metav1.ObjectMeta{Labels: metadata.Get("labels").Strings(), Annotations: metadata.Get("annotations").Strings()}, nil
}

// Get makes up an object, or its absence if a rule tests for that.
func (t *trial) Get(_ context.Context, key engine.ObjectKey) ([]byte, error) {
	p := t.world.lookups[key.Kind.GroupKind()]
	if p == nil {
		return nil, nil
	}
	w := t.builder.wish(p)
	if w.isAbsent {
		return nil, nil
	}
	object := t.builder.value(p, w).Put([]string{"metadata", "name"}, jsontree.NewString(key.Name))
	return object.JSON(), nil
}

// Ask makes up what registries know.
func (t *trial) Ask(_ context.Context, queries []engine.ImageQuery) []engine.ImageAnswer {
	answers := make([]engine.ImageAnswer, len(queries))
	for i := range answers {
		answers[i] = engine.ImageAnswer{Digest: digest, Values: t.imageValues()}
	}
	return answers
}

// imageValues are the same for every image. A rule may rename an image or pin it, and then asks about it again.
func (t *trial) imageValues() map[string]string {
	if t.valuesOfImages == nil {
		t.valuesOfImages = t.builder.required(t.world.imageValues).Strings()
	}
	return t.valuesOfImages
}
