package merge_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func TestNet(t *testing.T) {
	cases := []struct {
		name   string
		before string
		steps  []step
		want   string
	}{{
		name:   "real edits stay",
		before: `{hostname: a, subdomain: a}`,
		steps:  []step{setStep(`{hostname: b, nodeSelector: {a: b}}`), removeStep(`subdomain`)},
		want:   `{hostname: b, nodeSelector: {a: b}}`,
	}, {
		name:   "a value that is added and removed leaves no parent",
		before: `{hostname: a}`,
		steps:  []step{setStep(`{securityContext: {seLinuxOptions: {level: s0}}}`), removeStep(`securityContext.seLinuxOptions.level`)},
		want:   `{hostname: a}`,
	}, {
		name:   "an item that is added and removed leaves no list",
		before: `{dnsConfig: null}`,
		steps:  []step{setStep(`{dnsConfig: {searches: [a]}}`), removeStep(`dnsConfig.searches[*]`)},
		want:   `{dnsConfig: null}`,
	}, {
		name:   "a parent that was there before stays, though it is emptied",
		before: `{nodeSelector: {a: b}}`,
		steps:  []step{removeStep(`nodeSelector.a`)},
		want:   `{nodeSelector: {}}`,
	}, {
		name:   "an empty map that a rule wrote stays",
		before: `{}`,
		steps:  []step{setStep(`{affinity: {}}`)},
		want:   `{affinity: {}}`,
	}, {
		name:   "a map that means something when it is empty stays",
		before: `{}`,
		steps:  []step{setStep(`{volumes: [{name: tmp, emptyDir: {medium: Memory}}]}`), removeStep(`volumes[*].emptyDir.medium`)},
		want:   `{volumes: [{name: tmp, emptyDir: {}}]}`,
	}, {
		name:   "a new field that ends as a zero value which the API server drops goes",
		before: `{}`,
		steps:  []step{setStep(`{hostNetwork: true}`), setStep(`{hostNetwork: false}`)},
		want:   `{}`,
	}, {
		name:   "a quantity that ends as it began keeps its spelling",
		before: `{overhead: {cpu: 500m}}`,
		steps:  []step{setStep(`{overhead: {cpu: 1}}`), setStep(`{overhead: {cpu: 0.5}}`)},
		want:   `{overhead: {cpu: 500m}}`,
	}, {
		name:   "an item is compared with the one of its identity, wherever that was",
		before: `{containers: [{name: a}, {name: b, resources: {limits: {cpu: 500m}}}]}`,
		steps: []step{
			removeStep(`containers[name=a]`),
			setStep(`{containers: [{name: b, resources: {limits: {cpu: 1}}}]}`),
			setStep(`{containers: [{name: b, resources: {limits: {cpu: 0.5}}}]}`),
		},
		want: `{containers: [{name: b, resources: {limits: {cpu: 500m}}}]}`,
	}, {
		name:   "items that share an identity pair up in order",
		before: `{containers: [{name: a, env: [{name: A, value: old}, {name: A}]}]}`,
		steps: []step{
			setStep(`{containers: [{name: a, env: [{name: A, value: new}]}]}`),
			setStep(`{containers: [{name: a, env: [{name: A, value: ""}]}]}`),
		},
		want: `{containers: [{name: a, env: [{name: A, value: ""}, {name: A}]}]}`,
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			valueType := podSpec.valueType(t)
			before := parse(t, c.before)
			after := runSteps(t, valueType, before, c.steps)
			wantValue(t, merge.Net(valueType, before, after), c.want)
		})
	}
}
