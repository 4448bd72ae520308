package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
)

// historyCase is one entry of a file in testdata/histories: the writes of one object, under rules that change.
type historyCase struct {
	CRD      *apiextensionsv1.CustomResourceDefinition
	Manifest json.RawMessage
	Writes   []historyWrite
}

// historyWrite has one of Create, Replace, Patch, Restore and Pod. Each holds changes of what it sends.
type historyWrite struct {
	// Rules are those of the write before, unless they are given.
	Rules map[string]json.RawMessage
	// Installation goes with Rules.
	Installation string
	User         string

	// Create and Replace send the manifest. Patch updates the stored object, and Restore creates a copy of it.
	Create, Replace, Patch, Restore changes
	// Pod creates one from the stored object's template. The result is not stored.
	Pod changes
	// Forge replaces a piece of text in the records that are sent.
	Forge [2]string

	// Want is how the result, without its records, differs from the manifest or from the Pod that was sent.
	Want changes
	// Unchanged says instead that the result is the stored object, records and all.
	Unchanged bool
	// Warns is a piece of the warning, if there is to be one.
	Warns string
	// Has and Lacks are pieces of the records' text.
	Has, Lacks []string
	Withdrawn  []string
}

func TestHistories(t *testing.T) {
	casefile.Run(t, "testdata/histories/*.yaml", historyCase.run)
}

func (c historyCase) run(t *testing.T) {
	var stored []byte
	var engine *Engine
	for i, write := range c.Writes {
		if write.Rules != nil {
			rules, err := testCase{Rules: write.Rules, CRD: c.CRD}.load()
			check(t, err)
			engine = New(rules, Options{OptOutLabel: v1alpha1.DefaultOptOutLabel, Installation: write.Installation})
		}
		passed := t.Run(fmt.Sprint("write ", i), func(t *testing.T) { stored = write.run(t, engine, c.Manifest, stored) })
		if !passed {
			return
		}
	}
}

// run makes the write, and returns what is stored after it.
func (w historyWrite) run(t *testing.T, engine *Engine, manifest, stored []byte) []byte {
	sent, oldObject := w.objects(t, manifest, stored)
	send := func(object []byte) Result {
		request := newRequest(t, object, oldObject)
		request.UserInfo.Username = w.User
		return mutate(t, engine, request)
	}
	result := send(sent)
	warnings := strings.Join(result.Warnings, " ")
	if (warnings == "") != (w.Warns == "") || !strings.Contains(warnings, w.Warns) || result.Denial != "" {
		t.Errorf("warnings %q, denial %q", result.Warnings, result.Denial)
	}
	got := replayAsAPIServer(t, sent, result)
	if again := send(got); again.Patch != nil {
		t.Errorf("a second call patches %s again: %s", got, again.Patch)
	}
	w.checkRecords(t, got, result)

	withUID := changes{"/metadata/uid": json.RawMessage(`"1"`)}
	want, compared := withoutRecords(decode(t, w.Want.on(t, withUID.on(t, manifest)))), withoutRecords(decode(t, withUID.on(t, got)))
	switch {
	case w.Pod != nil:
		want, compared = withoutRecords(decode(t, w.Want.on(t, sent))), withoutRecords(decode(t, got))
	case w.Unchanged:
		want, compared = decode(t, stored), decode(t, withUID.on(t, got))
	}
	if diff := cmp.Diff(want, compared); diff != "" {
		t.Errorf("sent %s\npatch %s (-want +got):\n%s", sent, result.Patch, diff)
	}
	if w.Pod != nil {
		return stored
	}
	return withUID.on(t, got)
}

func (w historyWrite) objects(t *testing.T, manifest, stored []byte) (sent, oldObject []byte) {
	switch {
	case w.Create != nil:
		sent = w.Create.on(t, manifest)
	case w.Replace != nil:
		sent, oldObject = w.Replace.on(t, manifest), stored
	case w.Patch != nil:
		sent, oldObject = w.Patch.on(t, stored), stored
	case w.Restore != nil:
		sent = w.Restore.on(t, stored)
	default:
		pod := decode(t, stored).(object)["spec"].(object)["template"].(object)
		pod["apiVersion"] = "v1"
		pod["kind"] = "Pod"
		sent = w.Pod.on(t, encode(t, put(pod, []string{"metadata", "generateName"}, "web-")))
	}
	if w.Forge[0] == "" {
		return sent, oldObject
	}
	inAnnotation := func(text string) []byte { return []byte(strings.ReplaceAll(text, `"`, `\"`)) }
	if !bytes.Contains(sent, inAnnotation(w.Forge[0])) {
		t.Fatalf("there is no %s to forge in %s", w.Forge[0], sent)
	}
	return bytes.ReplaceAll(sent, inAnnotation(w.Forge[0]), inAnnotation(w.Forge[1])), oldObject
}

func (w historyWrite) checkRecords(t *testing.T, got []byte, result Result) {
	t.Helper()
	records := recordsIn(decode(t, got))
	for _, text := range w.Has {
		if !strings.Contains(records, text) {
			t.Errorf("the records lack %s: %s", text, records)
		}
	}
	for _, text := range w.Lacks {
		if strings.Contains(records, text) {
			t.Errorf("the records have %s: %s", text, records)
		}
	}
	var withdrawn []string
	for _, edit := range result.Withdrawn {
		withdrawn = append(withdrawn, strings.TrimSpace(fmt.Sprint(edit.Rule, " ", edit.Path, " ", edit.HeldBy)))
	}
	if diff := cmp.Diff(w.Withdrawn, withdrawn); w.Withdrawn != nil && diff != "" {
		t.Errorf("withdrawn (-want +got):\n%s", diff)
	}
}

// recordsIn returns the text of all of a decoded object's records.
func recordsIn(value any) string {
	members, _ := value.(object)
	text, _ := members[v1alpha1.EditsAnnotation].(string)
	for _, member := range members {
		text += recordsIn(member)
	}
	items, _ := value.(list)
	for _, item := range items {
		text += recordsIn(item)
	}
	return text
}
