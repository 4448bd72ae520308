package apply_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	yamlMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	jsonMap = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}`

	// unprintable is what JSON may hold raw and YAML may not, and unprintableInYAML is how a rule spells it.
	unprintable       = "a \u007f \u0080 \u0085 \u009f \u2028 \u2029 \ufeff \ufffe \uffff z"
	unprintableInYAML = `"a \u007f \u0080 \u0085 \u009f \u2028 \u2029 \ufeff \ufffe \uffff z"`
)

func settingData(value string) string {
	return "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: data}\n" +
		"spec: {match: {kinds: [ConfigMap]}, steps: [{set: {data: {added: " + value + "}}}]}\n"
}

// kubegraft returns the standard output of the program, run in the workspace.
func (w workspace) kubegraft(args ...string) string {
	w.t.Helper()
	stdout, stderr, err := w.execute(testenv.Binary(w.t), args...)
	if err != nil {
		w.t.Fatalf("kubegraft %v: %v\n%s", args, err, stderr)
	}
	return stdout
}

// dataForKubectl returns what kubectl reads in a text, as own=VALUE added=VALUE; for each ConfigMap.
func (w workspace) dataForKubectl(text string) string {
	w.t.Helper()
	file := testenv.WriteFile(w.t, filepath.Join(w.t.TempDir(), "read"), text)
	return w.run("kubectl", "label", "--local", "-f", file, "read=yes", "-o", "jsonpath=own={.data.own} added={.data.added};")
}

func TestApplyReadsWhatKubectlReads(t *testing.T) {
	for name, text := range map[string]string{
		"repeated key":       yamlMap + "data:\n  own: first\n  own: last\n",
		"repeated map":       yamlMap + "data: {own: first}\ndata: {other: last}\n",
		"repeated JSON key":  jsonMap + `, "data": {"own": "first", "own": "last"}}`,
		"comment on marker":  yamlMap + "---# next\n" + yamlMap,
		"odd space":          yamlMap + "---\u00a0\n" + yamlMap,
		"Latin-1 in comment": "# caf\xe9\n" + yamlMap,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("data.yaml", settingData("x"))
			w.write("in.yaml", text)
			want := strings.ReplaceAll(w.dataForKubectl(text), "added=", "added=x")
			if diff := cmp.Diff(want, w.dataForKubectl(w.kubegraft("apply", "--rules=data.yaml", "-f", "in.yaml"))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHelmChartWithARepeatedKey(t *testing.T) {
	for name, through := range map[string]pipeline{"Helm 3": throughHelm3, "Helm 4": throughHelm4} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("data.yaml", settingData("{$cel: object.metadata.labels.app}"))
			w.write("chart/templates/settings.yaml", yamlMap+"  labels:\n    app: first\n    app: last\n")
			stdout, stderr, err := through(w, "--rules=data.yaml")
			if err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
			if got := w.dataForKubectl(stdout); !strings.Contains(got, "added=last;") {
				t.Errorf("got %s, want the label's last value in:\n%s", got, stdout)
			}
		})
	}
}

func TestKubectlReadsTheCharactersThatARuleWrites(t *testing.T) {
	w := newWorkspace(t)
	w.write("data.yaml", settingData(unprintableInYAML))
	w.write("block.yaml", yamlMap)
	w.write("stream.yaml", yamlMap+"data: {k: v}\n---\n"+jsonMap+"}\n")
	w.write("two.json", strings.Repeat(jsonMap+`, "data": {"own": "\/\ud83d\ude00`+unprintable+`"}}`, 2))
	w.write("patch.json", `[{"op": "add", "path": "/data/added", "value": "`+unprintable+`"}]`)
	const (
		added = "own= added=" + unprintable + ";"
		own   = "own=/😀" + unprintable + " added=" + unprintable + ";"
	)
	for args, want := range map[string]string{
		"-f stream.yaml":            added + added,
		"-f stream.yaml -o json":    added + added,
		"-f two.json -f block.yaml": own + own + added,
	} {
		if got := w.dataForKubectl(w.kubegraft(strings.Fields("apply --rules=data.yaml " + args)...)); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
	for _, args := range []string{"apply --rules=data.yaml -f block.yaml -o patch", "repair -f block.yaml --patch patch.json"} {
		patch := w.kubegraft(strings.Fields(args)...)
		if got := w.run("kubectl", "patch", "--local", "-f", "block.yaml", "--type=json", "-p", patch, "-o", "jsonpath={.data.added}"); got != unprintable {
			t.Errorf("%s: got %q, want %q", args, got, unprintable)
		}
	}
}
