package export_test

import "testing"

func TestVariables(t *testing.T) {
	labelled := aPod("labels: {team: blue}", "containers: [{name: app, image: 'quay.io/app'}, {name: b, image: b}]")
	pods := []string{labelled, withContainer("")}
	runCorners(t, []corner{{
		name: "of each type",
		specs: []string{"onError: Deny, " + onPods + `variables: [
			{name: names, expression: "pod.spec.containers.map(c, c.name)"},
			{name: count, expression: "size(variables.names)"},
			{name: team, expression: "object.metadata.?labels.?team"},
			{name: first, expression: "pod.spec.containers[0]"},
			{name: table, expression: "{'app': variables.first.name, 'b': 'c'}"},
			{name: limit, expression: "quantity('1Gi')"},
			{name: unused, expression: "sha256(object.metadata.labels.absent)"}],
			steps: [{set: {metadata: {annotations: {
				names: {$cel: "variables.names.join(',')"}, count: {$cel: "variables.count + 1"}, team: {$cel: variables.team},
				host: {$cel: "images.registry(variables.first.image)"}, entry: {$cel: "variables.table[variables.names[0]]"},
				large: {$cel: "variables.limit.isGreaterThan(quantity('1'))"}, space: {$cel: "[variables.first.name, request.name].join()"}}}}}]`},
		objects: pods,
	}, {
		name: "an optional one",
		specs: []string{onPods + `variables: [{name: team, expression: "object.metadata.?labels.?team"}], steps: [{target: Containers, set: {
			image: {$cel: "images.mirror(self.image, 'm.example/' + variables.team.orValue('all'))"},
			workingDir: {$cel: "variables.team.optMap(team, '/' + string(size(team)))"},
			tty: {$cel: "variables.team.hasValue() && size(variables.team.value()) > 1"}}}]`},
		objects: pods,
	}, {
		name: "in conditions",
		specs: []string{`match: {kinds: [Pod], when: variables.isBlue}, variables: [
			{name: isBlue, expression: "object.metadata.?labels.?team == namespaceObject.metadata.?labels.?team"},
			{name: last, expression: "pod.spec.containers.map(c, c.name).max()"}],
			steps: [{target: Containers, when: "self.name == variables.last", set: {tty: true}}]`},
		objects: pods,
	}, {
		name: "named as the exporter's own",
		specs: []string{onPods + `variables: [
			{name: When, expression: "'a'"}, {name: images, expression: "'b'"}, {name: allContainers, expression: "'c'"},
			{name: params, expression: "'d'"}, {name: __dot__, expression: "'e'"}, {name: _a, expression: "'f'"}, {name: Ua, expression: "'g'"},
			{name: namespace, expression: "'h'"}],
			steps: [{when: "variables.When == 'a'", set: {metadata: {annotations: {a: {$cel: "variables.When + variables.images + variables.allContainers +
				variables.params + variables.__dot__ + variables._a + variables.Ua + variables.namespace + images.tag(pod.spec.containers[0].image)"}}}}}]`},
		objects: pods,
	}, {
		name: "of one name in two rules",
		specs: []string{
			onPods + `variables: [{name: v, expression: "'first'"}], steps: [{set: {metadata: {labels: {a: {$cel: variables.v}}}}}]`,
			onPods + `variables: [{name: v, expression: "object.metadata.labels.a + '-second'"}], steps: [{set: {metadata: {labels: {b: {$cel: variables.v}}}}}]`,
		},
		objects: pods,
	}, {
		name: "in several mutations",
		specs: []string{"onError: Deny, " + onPods + `variables: [{name: team, expression: "object.metadata.?labels.?team.orValue('none')"}], steps: [
			{default: {metadata: {annotations: {a: {$cel: variables.team}}}}},
			{when: "self.metadata.?annotations.?a.orValue('') == variables.team", set: {metadata: {annotations: {b: {$cel: variables.team}}}}}]`},
		objects: pods,
	}, {
		name:    "that fails",
		specs:   []string{onPods + `variables: [{name: team, expression: object.metadata.labels.team}], steps: [{set: {metadata: {annotations: {a: {$cel: variables.team}, b: c}}}}]`},
		objects: pods,
		outcome: fails,
	}, {
		name:    "that denies",
		specs:   []string{"onError: Deny, " + onPods + `variables: [{name: team, expression: object.metadata.labels.team}], steps: [{set: {metadata: {annotations: {a: {$cel: variables.team}}}}}]`},
		objects: pods,
		outcome: fails,
	}, {
		name: "whose failure is absorbed",
		specs: []string{`onError: Deny, match: {kinds: [Pod], when: "variables.team == 'blue' || request.name == 'corner'"},
			variables: [{name: team, expression: object.metadata.labels.team}], steps: [{set: {metadata: {annotations: {a: b}}}}]`},
		objects: pods,
	}})
}
