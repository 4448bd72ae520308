package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// imageTable has what registries know, by full reference.
type imageTable map[string]struct {
	Digest              string
	Labels, Annotations map[string]string
}

func (table imageTable) Ask(_ context.Context, queries []ImageQuery) []ImageAnswer {
	answers := make([]ImageAnswer, len(queries))
	for i, query := range queries {
		image, known := table[query.Reference]
		switch {
		case !known:
			answers[i].Err = errors.New("the registry has no such image")
		case query.Part == ImageDigest:
			answers[i].Digest = image.Digest
		case query.Part == ImageLabels:
			answers[i].Values = image.Labels
		default:
			answers[i].Values = image.Annotations
		}
	}
	return answers
}

type registriesFunc func(context.Context, []ImageQuery) []ImageAnswer

func (f registriesFunc) Ask(ctx context.Context, queries []ImageQuery) []ImageAnswer {
	return f(ctx, queries)
}

func podWithImages(images ...string) []byte {
	var containers []string
	for i, image := range images {
		containers = append(containers, fmt.Sprintf(`{"name": "c%d", "image": %q}`, i, image))
	}
	return fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [%s]}}`, strings.Join(containers, ","))
}

func dirFromImage(expression string) string {
	return fmt.Sprintf(`{"match": {"kinds": ["Pod"]}, "steps": [{"target": "Containers", "set": {"workingDir": {"$cel": %q}}}]}`, expression)
}

// countingRegistries notes how many queries come in each call.
func countingRegistries(sizes *[]int) Registries {
	return registriesFunc(func(_ context.Context, queries []ImageQuery) []ImageAnswer {
		*sizes = append(*sizes, len(queries))
		answers := make([]ImageAnswer, len(queries))
		for i := range answers {
			answers[i] = ImageAnswer{Digest: "sha256:" + strings.Repeat("a", 64), Values: map[string]string{"dir": "/srv"}}
		}
		return answers
	})
}

func TestTheQueriesOfAStepAreSentTogetherAndOnce(t *testing.T) {
	for expression, want := range map[string][]int{
		"images.labels(self.image).dir":                              {3},
		"images.labels(images.resolve(self.image)).dir":              {6, 3},
		"pod.spec.containers.map(c, images.resolve(c.image)).join()": {3},
		"images.labels(self.image).dir + images.resolve(self.image)": {6},
	} {
		var sizes []int
		engine := withRules(t, Options{Registries: countingRegistries(&sizes)}, dirFromImage(expression))
		result := mutate(t, engine, newRequest(t, podWithImages("a", "b:1", "docker.io/library/a:latest", "r.example/c"), nil))
		if diff := cmp.Diff(want, sizes); diff != "" || result.Warnings != nil || result.Patch == nil {
			t.Errorf("%s: warnings %q, patch %s, sizes of the calls (-want +got):\n%s", expression, result.Warnings, result.Patch, diff)
		}
	}
}

func TestARequestCannotAskRegistriesWithoutEnd(t *testing.T) {
	var images []string
	for i := range 2 * maxImageQueries {
		images = append(images, fmt.Sprint("app:", i))
	}
	var sizes []int
	engine := withRules(t, Options{Registries: countingRegistries(&sizes)}, dirFromImage("images.labels(self.image).dir"))
	result := mutate(t, engine, newRequest(t, podWithImages(images...), nil))
	if diff := cmp.Diff([]int{maxImageQueries}, sizes); diff != "" || !strings.Contains(fmt.Sprint(result.Warnings), errImageQueries.Error()) {
		t.Errorf("warnings %q, sizes of the calls (-want +got):\n%s", result.Warnings, diff)
	}
}

func TestRulesThatWaitForARegistryLeaveTheOthersTheirTime(t *testing.T) {
	hanging := registriesFunc(func(ctx context.Context, queries []ImageQuery) []ImageAnswer {
		<-ctx.Done()
		answers := make([]ImageAnswer, len(queries))
		for i := range answers {
			answers[i].Err = ctx.Err()
		}
		return answers
	})
	var specs []string
	for i := range 20 {
		specs = append(specs, dirFromImage(fmt.Sprintf("images.resolve('app:%d')", i)))
	}
	engine := withRules(t, Options{Registries: hanging}, append(specs, dirFromImage("'/srv'"))...)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		start := time.Now()
		result, err := engine.Mutate(ctx, newRequest(t, podWithImages("app"), nil))
		check(t, err)
		if took := time.Since(start); took > 2*time.Second || len(result.Warnings) != 20 || !strings.Contains(string(result.Patch), "/srv") {
			t.Errorf("after %s on the fake clock, the patch is %s and the warnings are %q", took, result.Patch, result.Warnings)
		}
	})
}

func TestAHostThatWasLookedUpIsNotQuoted(t *testing.T) {
	const spec = `{"match": {"kinds": ["Pod"]}, "variables": [{"name": "s", "lookup": {"kind": "ConfigMap", "namespace": "a", "name": "a"}}],
		"steps": [{"target": "Containers", "set": {"image": {"$cel": "images.resolve(images.mirror(self.image, variables.s.data.host))"}}}]}`
	options := Options{
		Objects: objectsFunc(func(context.Context, ObjectKey) ([]byte, error) {
			return []byte(`{"data": {"host": "secret.example"}}`), nil
		}),
		Registries: registriesFunc(func(context.Context, []ImageQuery) []ImageAnswer {
			return []ImageAnswer{{Err: &UnlistedHostError{Host: "secret.example"}}}
		}),
	}
	for _, quoted := range []bool{false, true} {
		options.QuoteSources = quoted
		trace := mutate(t, withRules(t, options, spec), newRequest(t, podWithImages("nginx"), nil)).Trace[0]
		if strings.Contains(trace.Cause, "secret") || !strings.Contains(trace.Cause, "not listed") || strings.Contains(trace.Reason, "secret") != quoted {
			t.Errorf("with QuoteSources %t, the log has %q and the client %q", quoted, trace.Cause, trace.Reason)
		}
	}
}
