package engine

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// source draws objects, or fragments for rules. Both use few names, so that they meet often.
// Fragments merge into valid objects, so that no default has to stand back. pkg/internal/rule/validity/oracle draws those that do not.
type source struct {
	t *rapid.T
	// fragment leaves out what only an object can have: nulls, repeated items and unknown fields.
	fragment bool
}

type field struct {
	key  string
	draw func() any
}

func (s source) pick(values ...any) func() any {
	return func() any { return rapid.SampledFrom(values).Draw(s.t, "value") }
}

func (s source) chance(oneIn int) bool { return rapid.IntRange(1, oneIn).Draw(s.t, "chance") == oneIn }

func (s source) some(fields ...field) func() any {
	return func() any {
		drawn := object{}
		for _, f := range fields {
			if s.chance(2) {
				drawn[f.key] = f.draw()
			} else if !s.fragment && s.chance(6) {
				drawn[f.key] = nil
			}
		}
		if s.fragment && len(drawn) == 0 {
			drawn[fields[0].key] = fields[0].draw()
		}
		return drawn
	}
}

func (s source) oneOf(fields ...field) func() any {
	return func() any {
		f := fields[rapid.IntRange(0, len(fields)-1).Draw(s.t, "member")]
		return object{f.key: f.draw()}
	}
}

// keyed draws a list of at least least items, each with a key and what rest draws.
func (s source) keyed(key string, least int, rest func() any) func() any {
	return func() any {
		items := list{}
		for _, name := range rapid.Permutation([]string{"a", "b", "c"}).Draw(s.t, "names")[:rapid.IntRange(least, 3).Draw(s.t, "items")] {
			if rest == nil {
				items = append(items, name)
				continue
			}
			item := maps.Clone(rest().(object))
			item[key] = name
			items = append(items, item)
		}
		return items
	}
}

func (s source) container() any {
	env := s.keyed("name", 0, s.oneOf(
		field{"value", s.pick("1", "${x}")},
		field{"valueFrom", s.pick(object{"fieldRef": object{"fieldPath": "metadata.name"}})},
	))
	repeatedEnv := func() any {
		if s.fragment {
			return env()
		}
		return append(env().(list), env().(list)...)
	}
	handler := s.oneOf(field{"exec", s.pick(object{"command": list{"x"}}, object{"command": list{"y", "z"}})}, field{"sleep", s.pick(object{"seconds": 1})})
	return s.some(
		field{"image", s.pick("x:1", "y:2")},
		field{"args", s.pick(list{"a"}, list{"b", "a"})},
		field{"env", repeatedEnv},
		field{"lifecycle", s.some(field{"postStart", handler}, field{"preStop", handler})},
		field{"securityContext", s.some(field{"capabilities", s.some(field{"drop", s.keyed("", 0, nil)})})},
	)()
}

// wholeContainer is one that a rule can add.
func (s source) wholeContainer() any {
	container := s.container().(object)
	container["image"] = s.pick("x:1", "y:2")()
	return container
}

func (s source) pod() object {
	text := s.pick("", "1", `<"\é>`)
	spec := s.some(
		field{"hostNetwork", s.pick(true, false)},
		field{"securityContext", s.some(field{"runAsNonRoot", s.pick(true, false)}, field{"runAsUser", s.pick(1, 2)})},
		field{"terminationGracePeriodSeconds", s.pick(1, int64(1)<<60+1)},
		field{"dnsConfig", s.some(field{"options", s.keyed("name", 0, s.some(field{"value", text}))}, field{"searches", s.keyed("", 0, nil)})},
		field{"tolerations", s.keyed("key", 0, s.pick(
			object{}, object{"effect": "NoSchedule"}, object{"effect": "NoExecute"},
			object{"effect": "NoExecute", "tolerationSeconds": 0}, object{"effect": "NoExecute", "tolerationSeconds": 60},
		))},
		field{"volumes", s.keyed("name", 0, s.oneOf(field{"emptyDir", s.pick(object{})}, field{"configMap", s.pick(object{"name": "conf"})}))},
		field{"containers", s.keyed("name", 0, s.wholeContainer)},
	)().(object)
	pod := s.some(field{"metadata", s.some(field{"annotations", s.some(field{"a.io/b", text}, field{"b", text}, field{"0", text})})})().(object)
	if !s.fragment {
		spec["containers"], spec["future"] = s.keyed("name", 1, s.container)(), list{nil, object{"x": nil}}
	}
	pod["spec"] = spec
	return pod
}

func (s source) step() referenceStep {
	s.fragment = true
	merge := referenceMerge{overwrite: s.chance(2), first: s.chance(3)}
	action, position := map[bool]string{false: "default", true: "set"}[merge.overwrite], map[bool]string{false: "Last", true: "First"}[merge.first]
	name := s.pick("a", "b")().(string)
	removal := func(target, path, name string, keys ...string) (object, func(any) any) {
		return object{"target": target, "remove": list{path}}, func(value any) any { return referenceRemove(value, keys, name) }
	}
	var step referenceStep
	switch rapid.IntRange(0, 8).Draw(s.t, "step") {
	case 0, 1, 2:
		fragment := s.pod()
		step = referenceStep{object{"target": "Pod", "position": position, action: fragment}, func(pod any) any { return merge.value("", pod, fragment) }}
	case 3, 4:
		fragment := s.container()
		step = referenceStep{object{"target": "Containers", "position": position, action: fragment}, func(c any) any { return merge.value("", c, fragment) }}
	case 5:
		step.spec, step.do = removal("Pod", "spec.volumes[name="+name+"]", name, "spec", "volumes")
	case 6:
		step.spec, step.do = removal("Pod", `metadata.annotations["a.io/b"]`, "", "metadata", "annotations", "a.io/b")
	case 7:
		step.spec, step.do = removal("Pod", "spec.dnsConfig", "", "spec", "dnsConfig")
	default:
		step.spec, step.do = removal("Containers", "env[name="+name+"]", name, "env")
	}
	if step.spec["target"] == "Containers" {
		step.do = onContainers(step.do)
	}
	return step
}

// rules returns the text of some rules, and all their steps in the order that they run.
func (s source) rules(prefix string) (text []byte, steps []referenceStep) {
	for i := range rapid.IntRange(1, 3).Draw(s.t, "rules") {
		var specs list
		for range rapid.IntRange(1, 2).Draw(s.t, "steps") {
			step := s.step()
			steps, specs = append(steps, step), append(specs, step.spec)
		}
		// They are written last first, since their order in a file must not matter.
		text = slices.Concat(encode(s.t, object{
			"apiVersion": "kubegraft.io/v1alpha1", "kind": "Mutation", "metadata": object{"name": fmt.Sprint(prefix, i)},
			"spec": object{"match": object{"kinds": list{"Pod", "Workloads"}}, "steps": specs},
		}), text)
	}
	return text, steps
}

// wrappers put a pod in each sort of place that a kind keeps one.
var wrappers = map[string]func(pod object) object{
	"Pod": func(pod object) object {
		wrapped := maps.Clone(pod)
		wrapped["apiVersion"], wrapped["kind"] = "v1", "Pod"
		return wrapped
	},
	"Deployment": func(pod object) object {
		return object{"apiVersion": "apps/v1", "kind": "Deployment", "spec": object{"replicas": 1, "template": pod}}
	},
	"Job": func(pod object) object {
		return object{"apiVersion": "batch/v1", "kind": "Job", "spec": object{"template": pod}}
	},
	"CronJob": func(pod object) object {
		return object{"apiVersion": "batch/v1", "kind": "CronJob", "spec": object{"jobTemplate": object{"spec": object{"template": pod}}}}
	},
}
