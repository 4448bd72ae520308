package cli

import "testing"

func TestApplySendsEachPartToItsSubresource(t *testing.T) {
	const (
		debugged = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i}], ephemeralContainers: [{name: d, image: i}]}}"
		running  = "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {team: mine}}, spec: {containers: [{name: c, image: i}]}}"
		binding  = "{apiVersion: v1, kind: Binding, metadata: {name: a}, target: {name: one}}"
		appTTY   = `{"op":"add","path":"/spec/containers/0/tty","value":true}`
		debugTTY = `{"op":"add","path":"/spec/ephemeralContainers/0/tty","value":true}`
		team     = `[{"op":"add","path":"/metadata/annotations","value":{"team":"theirs"}}]` + "\n"
	)
	files := map[string]string{
		"tty.yaml":     mutationText("match: {kinds: [Pod]}, steps: [{target: Containers, containers: {types: [App, Ephemeral]}, set: {tty: true}}]"),
		"status.yaml":  mutationText("match: {kinds: [Pod], subresources: [status]}, steps: [{set: {status: {message: seen}}}]"),
		"bind.yaml":    mutationText("match: {kinds: [Pod], subresources: [binding]}, steps: [{default: {metadata: {annotations: {team: theirs}}}}]"),
		"running.yaml": running, "debugged.yaml": debugged, "binding.yaml": binding,
	}
	runInvocations(t, "apply -o patch", map[string]invocation{
		"a new Pod, and then its debug container": {files: files, args: "--rules tty.yaml", stdin: debugged, stdout: "[" + appTTY + "," + debugTTY + "]\n"},
		"a debug container that is added":         {files: files, args: "--rules tty.yaml --old running.yaml", stdin: debugged, stdout: "[" + debugTTY + "]\n"},
		"one that is stored":                      {files: files, args: "--rules tty.yaml --old debugged.yaml", stdin: debugged, stdout: "[]\n"},
		"a status": {
			files: files, args: "--rules status.yaml", stdin: "{apiVersion: v1, kind: Pod, metadata: {name: a}, status: {phase: Running}}",
			stdout: `[{"op":"add","path":"/status/message","value":"seen"}]` + "\n",
		},
		"the empty status that kubectl prints": {
			files: files, args: "--rules status.yaml", stdin: "{apiVersion: v1, kind: Pod, metadata: {name: a}, status: {}}", stdout: "[]\n",
		},
		"a Binding":            {files: files, args: "--rules bind.yaml", stdin: binding, stdout: team},
		"is never an update":   {files: files, args: "--rules bind.yaml --old binding.yaml", stdin: binding, stdout: team},
		"and respects its Pod": {files: files, args: "--rules bind.yaml --objects running.yaml", stdin: binding, stdout: "[]\n"},
	})
}
