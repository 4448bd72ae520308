package engine

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// tagsAt is registries in which every tag has a digest of one repeated digit. An image's label "build" is that digit.
func tagsAt(digit string) Registries {
	return registriesFunc(func(_ context.Context, queries []ImageQuery) []ImageAnswer {
		var answers []ImageAnswer
		for _, query := range queries {
			build := digit
			if _, digest, byDigest := strings.Cut(query.Reference, "@sha256:"); byDigest {
				build = digest[:1]
			}
			answers = append(answers, ImageAnswer{Digest: digestOf(digit), Values: map[string]string{"build": build}})
		}
		return answers
	})
}

func digestOf(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

// The template is admitted while the tags are at 1. Its Pod, and its workload's backup, come when they are at 2.
func TestADigestIsInheritedWhateverElseEditsTheImage(t *testing.T) {
	const both, pods = `["Deployment", "Pod"]`, `["Pod"]`
	writes := func(kinds, field, expression string) string {
		return fmt.Sprintf(`{"match": {"kinds": %s}, "steps": [{"target": "Containers", "set": {%q: {"$cel": %q}}}]}`, kinds, field, expression)
	}
	pin := writes(both, "image", "images.resolve(self.image)")
	pinUnmirrored := writes(both, "image", "self.image.startsWith('m.example') ? self.image : images.resolve(self.image)")
	mirror := func(kinds string) string {
		return writes(kinds, "image", "images.withRegistry(self.image, 'm.example')")
	}
	build := func(kinds string) string { return writes(kinds, "workingDir", "images.labels(self.image).build") }
	const web, mirrored = "r.example/web:1", "m.example/web:1"
	old, users := "@"+digestOf("1"), "@"+digestOf("f")

	for name, test := range map[string]struct{ rules, images, want []string }{
		"alone":                      {[]string{pin}, []string{web, "r.example/web"}, []string{web + old, "r.example/web:latest" + old}},
		"after a mirror":             {[]string{mirror(both), pin}, []string{web}, []string{mirrored + old}},
		"before a mirror":            {[]string{pin, mirror(both)}, []string{web}, []string{mirrored + old}},
		"beside a mirror for Pods":   {[]string{mirror(pods), pinUnmirrored}, []string{web}, []string{mirrored + old}},
		"beside the user's own":      {[]string{mirror(both), pin}, []string{web + users, web}, []string{mirrored + users, mirrored + old}},
		"beside the user's same one": {[]string{pin}, []string{web + old, web}, []string{web + old, web + old}},
		"with its labels":            {[]string{build(both), pin}, []string{web}, []string{web + old + "1"}},
		"with its labels for Pods":   {[]string{build(pods), pin}, []string{web}, []string{web + old + "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			admit := func(digit string, sent, stored []byte) *jsontree.Node {
				result := mutate(t, withRules(t, Options{Registries: tagsAt(digit)}, test.rules...), newRequest(t, sent, stored))
				object, err := jsontree.Parse(replayAsAPIServer(t, sent, result))
				if err != nil || result.Warnings != nil {
					t.Fatal(err, result.Warnings)
				}
				return object
			}
			pod, _ := jsontree.Parse(podWithImages(test.images...))
			workload := admit("1", fmt.Appendf(nil,
				`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"template": {"spec": %s}}}`, pod.Get("spec").JSON()), nil)
			template := workload.Get("spec", "template")

			pod = admit("2", pod.With(template.Members()...).JSON(), nil)
			var got []string
			for _, container := range pod.Get("spec", "containers").Items() {
				got = append(got, container.Get("image").Text()+container.Get("workingDir").Text())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("the Pod's images and builds (-want +got):\n%s", diff)
			}
			labelled := pod.Put([]string{"metadata", "labels", "a"}, jsontree.NewString("b"))
			if updated := admit("3", labelled.JSON(), pod.JSON()); !jsontree.Equal(updated.Get("spec"), pod.Get("spec")) {
				t.Errorf("a label gives the Pod %s", updated.JSON())
			}
			if restored := admit("2", workload.JSON(), nil); !jsontree.Equal(restored, workload) {
				t.Errorf("the backup %s\nis restored as %s", workload.JSON(), restored.JSON())
			}
		})
	}
}
