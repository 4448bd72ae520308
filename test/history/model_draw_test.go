package history_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A topic is a part of a workload, with what users and rules may write there.
type topic struct {
	Kinds     []string          `json:"kinds"`
	Manifests []json.RawMessage `json:"manifests"`
	Rules     []json.RawMessage `json:"rules"`
}

func readTopics(t *testing.T) map[string]topic {
	t.Helper()
	text, err := os.ReadFile("testdata/topics.yaml")
	testenv.Must(t, err)
	var topics map[string]topic
	testenv.Must(t, yaml.UnmarshalStrict(text, &topics))
	return topics
}

// A history is all that happens to one workload, which its first send creates.
//
// The user keeps to one tool. On a change of tools, Kubernetes decides what to delete
// by who has written each field, and any mutating webhook makes that differ from the twin.
type history struct {
	kind  workload
	tool  tool
	steps []step
}

type action string

const (
	writeRule  action = "write the rule"
	auditRule  action = "audit the rule"
	deleteRule action = "delete the rule"
	// editManifest changes only the user's file.
	editManifest action = "edit the manifest's"
	send         action = "send the manifest"
	// scale writes the subresource, which no webhook sees, and patchReplicas writes the workload.
	scale         action = "scale"
	patchReplicas action = "patch the replicas"
	// label sends a patch, and updateLabel sends the whole object as it was read.
	label       action = "label"
	updateLabel action = "label by an update"
	restart     action = "restart"
)

type step struct {
	action action
	// name is that of a rule or of a topic.
	name string
	// text is a rule's steps, or what the manifest now has of a topic, in JSON.
	text string
}

func (h history) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "a %s, by %s", h.kind.kind, h.tool)
	for i, step := range h.steps {
		text.WriteString(strings.TrimRight(fmt.Sprintf("\n%2d. %s %s %s", i+1, step.action, step.name, step.text), " "))
	}
	return text.String()
}

// A drawer draws the steps of one history.
type drawer struct {
	random *rand.Rand
	topics map[string]topic
	// chosen are the names of the topics that this history keeps to.
	chosen []string
	// rules has the topic of each rule that exists.
	rules map[string]string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func drawHistory(topics map[string]topic, seed int) history {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	h := history{
		kind: pick(random, deployment, deployment, deployment, deployment, statefulSet, statefulSet, daemonSet, cronJob, jobWithSelector),
		tool: pick(random, clientSideApply, serverSideApply, replace),
	}
	d := &drawer{random: random, topics: topics, rules: map[string]string{}}
	fitting := slices.DeleteFunc(slices.Sorted(maps.Keys(topics)), func(name string) bool {
		return topics[name].Kinds != nil && !slices.Contains(topics[name].Kinds, h.kind.kind)
	})
	for range 1 + random.IntN(3) {
		d.chosen = append(d.chosen, pick(random, fitting...))
	}

	for range random.IntN(4) {
		h.steps = append(h.steps, d.newRule())
	}
	for range d.chosen {
		h.steps = append(h.steps, d.edit())
	}
	h.steps = append(h.steps, step{action: send})
	for range 8 + random.IntN(6) {
		h.steps = append(h.steps, d.next()...)
	}
	h.steps = append(h.steps, step{action: restart})
	return h
}

func (d *drawer) next() []step {
	switch roll := d.random.IntN(100); {
	case roll < 35:
		return []step{d.ruleChange()}
	case roll < 60:
		return []step{d.edit(), {action: send}}
	case roll < 75:
		return []step{{action: send}}
	case roll < 88:
		return []step{{action: pick(d.random, scale, patchReplicas, label, updateLabel)}}
	default:
		return []step{{action: restart}}
	}
}

func (d *drawer) ruleChange() step {
	if len(d.rules) == 0 {
		return d.newRule()
	}
	name := pick(d.random, slices.Sorted(maps.Keys(d.rules))...)
	switch roll := d.random.IntN(100); {
	case roll < 35:
		return d.newRule()
	case roll < 65:
		return d.rule(name, d.rules[name])
	case roll < 80:
		return step{action: auditRule, name: name}
	default:
		delete(d.rules, name)
		return step{action: deleteRule, name: name}
	}
}

// newRule draws a name too. Rules run by name, so it may run before or after those that exist, or replace one.
func (d *drawer) newRule() step {
	return d.rule(pick(d.random, "a", "b", "c", "d", "e"), pick(d.random, d.chosen...))
}

func (d *drawer) rule(name, topic string) step {
	d.rules[name] = topic
	return step{action: writeRule, name: name, text: string(pick(d.random, d.topics[topic].Rules...))}
}

func (d *drawer) edit() step {
	topic := pick(d.random, d.chosen...)
	choices := append([]json.RawMessage{[]byte("{}")}, d.topics[topic].Manifests...)
	return step{action: editManifest, name: topic, text: string(pick(d.random, choices...))}
}
