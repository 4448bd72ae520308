package livecommands

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// waysToAnnotate are the patches that people write to add one annotation.
var waysToAnnotate = map[string]string{
	"the key":           `[{"op": "add", "path": "/metadata/annotations/ours", "value": "x"}]`,
	"the map":           `[{"op": "add", "path": "/metadata/annotations", "value": {"ours": "x"}}]`,
	"the map, then key": `[{"op": "add", "path": "/metadata/annotations", "value": {}}, {"op": "add", "path": "/metadata/annotations/ours", "value": "x"}]`,
}

const (
	bareMap      = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`
	annotatedMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {theirs: x}}}`
)

func TestAPatchRepairedForAManifestWipesNothingLive(t *testing.T) {
	for name, patch := range waysToAnnotate {
		t.Run(name, func(t *testing.T) {
			repaired := run(t, bareMap, "repair", "-f", "-", "--patch", patch).expect(t, 0).out

			s := newSpace(t, nil)
			bare := s.create(bareMap)
			_, err := s.kubectl("patch", "cm/a", "--type=json", "-p", repaired)
			testenv.Must(t, err)
			if diff := cmp.Diff(map[string]string{"ours": "x"}, s.reread(bare).GetAnnotations()); diff != "" {
				t.Errorf("on the object as it was seen (-want +got):\n%s", diff)
			}

			s = newSpace(t, nil)
			annotated := s.create(annotatedMap)
			if out, err := s.kubectl("patch", "cm/a", "--type=json", "-p", repaired); err == nil || !strings.Contains(out, "invalid") {
				t.Errorf("got %q, want the API server to refuse the patch", out)
			}
			if diff := cmp.Diff(map[string]string{"theirs": "x"}, s.reread(annotated).GetAnnotations()); diff != "" {
				t.Errorf("on an object with more (-want +got):\n%s", diff)
			}
		})
	}
}

func TestPatchKeepsTheAnnotationsThatItAddsTo(t *testing.T) {
	for name, patch := range waysToAnnotate {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t, nil)
			annotated := s.create(annotatedMap)
			s.run("patch", "cm/a", "--patch", patch).expect(t, 0, "patched")
			if diff := cmp.Diff(map[string]string{"ours": "x", "theirs": "x"}, s.reread(annotated).GetAnnotations()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestPatchOverwritesAMapOnlyByReplace(t *testing.T) {
	s := newSpace(t, nil)
	settings := s.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {theirs: x}}`)
	s.run("patch", "cm/a", "--patch", `[{"op": "add", "path": "/data", "value": {"ours": "x"}}]`).expect(t, 2, "would wipe its theirs")
	if s.reread(settings).GetResourceVersion() != settings.GetResourceVersion() {
		t.Error("the refused patch changed the object")
	}
	s.run("patch", "cm/a", "--patch", `[{"op": "replace", "path": "/data", "value": {"ours": "x"}}]`).expect(t, 0, "patched")
	if diff := cmp.Diff(map[string]any{"ours": "x"}, s.reread(settings).Object["data"]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
