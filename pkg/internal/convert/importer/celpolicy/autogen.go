package celpolicy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// readAutogen returns the workloads on which Kyverno runs a copy of the policy.
func (s *source) readAutogen() []*kubeschema.Kind {
	autogen := s.spec.Get("autogen")
	autogen.Only("podControllers", "mutatingAdmissionPolicy")
	autogen.Get("podControllers").Only("controllers")
	autogen.Get("mutatingAdmissionPolicy").Only("enabled")
	listed := autogen.Get("podControllers", "controllers")
	names := listed.Strings()

	c := s.constraints
	if c.namespaceSelector != nil || c.objectSelector != nil || len(c.excluded) > 0 || len(c.included) != 1 {
		return nil
	}
	only := c.included[0]
	isForPods := slices.Equal(only.groups, []string{""}) && slices.Equal(only.versions, []string{"v1"}) && slices.Equal(only.resources, []string{"pods"})
	if !isForPods || len(only.names) > 0 {
		return nil
	}
	var controllers []*kubeschema.Kind
	for _, gk := range kubeschema.Workloads() {
		// Kyverno leaves out ReplicationController, which is the only one in the core group.
		if kind := s.catalog.Kind(gk); gk.Group != "" && (!listed.IsSet() || slices.Contains(names, kind.Resource)) {
			controllers = append(controllers, kind)
		}
	}
	return controllers
}

// withAutogen returns the rule for Pods, and what Kyverno's copies of it do to some workloads.
//
// Kyverno makes a copy by replacing text in the match conditions and in each ApplyConfiguration. It leaves variables
// and JSON Patches as they are. So a copy may do the same to the template, or something else, or always fail.
func (s *source) withAutogen(rules []draft.Rule, controllers []*kubeschema.Kind) []draft.Rule {
	if len(rules) != 1 || s.spec.Err() != nil {
		return rules
	}
	forPods := rules[0]
	var others []draft.Rule
	isBroken := false
	for _, kind := range controllers {
		matched := target{resource: resource{groupKind: kind.GroupKind, kind: kind}, when: celsyntax.Bool(true)}
		matched.match.Operations = forPods.Match.Operations
		if s.namespace != "" {
			matched.match.Namespaces = []string{s.namespace}
		}
		copied, refused := s.copyFor(kind)
		var made draft.Rule
		if refused == nil {
			made, refused = copied.rule(matched, nil)
		}
		made = forEphemeralContainers(made, matched, nil)
		switch {
		case refused != nil:
			isBroken = true
		case len(made.Steps) == 0:
		case copied.staysInTemplate(kind):
			forPods.Templates = append(forPods.Templates, kind.GroupKind)
		default:
			others = append(others, made)
		}
	}
	if isBroken {
		forPods.Notes = append(forPods.Notes, "Kyverno's autogen copy of this policy fails on workloads, or misses their pod template. This rule is for their Pods.")
	}
	return append([]draft.Rule{forPods}, others...)
}

// copyFor returns the copy of the policy that Kyverno runs on a workload.
func (s *source) copyFor(kind *kubeschema.Kind) (*source, *refusal) {
	copied := s.rewritten(func(e expr) expr { return e })
	var refused *refusal
	move := func(e *expression) {
		moved, problem := parse(e.at, movedToTemplate(e.text, kind.PodPath))
		*e = moved
		refused = cmp.Or(refused, problem)
	}
	for i := range copied.conditions {
		move(&copied.conditions[i])
	}
	for i, m := range copied.mutations {
		if !m.isJSONPatch {
			move(&copied.mutations[i].expression)
		}
	}
	return copied, refused
}

// movedToTemplate changes the text of an expression as Kyverno does.
func movedToTemplate(text string, template []string) string {
	prefix := "." + strings.Join(template, ".")
	for _, part := range []string{".spec", ".metadata.labels", ".metadata.annotations"} {
		for _, root := range []string{"object", "Object"} {
			text = strings.ReplaceAll(text, root+part, root+prefix+part)
		}
	}
	text = strings.TrimSpace(text)
	body, isObject := strings.CutPrefix(text, "Object{")
	end := closingBrace(body)
	if !isObject || end <= 0 {
		return text
	}
	var opening strings.Builder
	for i, key := range template {
		opening.WriteString(key + ": Object." + strings.Join(template[:i+1], ".") + "{")
	}
	return "Object{" + opening.String() + body[:end] + strings.Repeat("}", len(template)) + body[end:]
}

// closingBrace returns the index of the first } that has no { before it, or -1.
func closingBrace(text string) int {
	depth := 0
	for i, character := range text {
		switch character {
		case '{':
			depth++
		case '}':
			if depth == 0 {
				return i
			}
			depth--
		}
	}
	return -1
}

// staysInTemplate reports whether a copy reads and writes nothing of a workload but its template, and so does to that what the policy does to a Pod.
func (s *source) staysInTemplate(kind *kubeschema.Kind) bool {
	for _, m := range s.mutations {
		if m.isJSONPatch || fieldOf(m.tree, kind.PodPath...) == nil {
			return false
		}
	}
	allowed := []celsyntax.Path{
		{Variable: "object", Keys: kind.PodPath},
		{Variable: "object", Keys: []string{"metadata", "namespace"}},
		{Variable: "request", Keys: []string{"namespace"}},
		{Variable: "request", Keys: []string{"operation"}},
		{Variable: "request", Keys: []string{"userInfo"}},
	}
	for _, e := range s.expressions() {
		for _, read := range celsyntax.Paths(e.tree) {
			isOfWrite := slices.Contains([]string{"object", "oldObject", "request"}, read.Variable)
			if isOfWrite && !slices.ContainsFunc(allowed, func(p celsyntax.Path) bool { return p.Contains(read) }) {
				return false
			}
		}
	}
	return true
}
