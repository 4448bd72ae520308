package clusterpolicy

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// converter translates one rule for one kind.
type converter struct {
	*policy
	kind subject
	// objectType is that of the object in the request.
	objectType *kubeschema.Type
	rule       draft.Rule
}

func (p *policy) convertRule(source draft.Field) []draft.Rule {
	source.Only("name", "match", "exclude", "context", "preconditions", "mutate", "skipBackgroundRequests", "reportProperties",
		"validate", "generate", "verifyImages")
	if sort := sortOf(source); sort != "" {
		source.Get(sort).Malformed("a rule that mutates can do nothing else")
	}
	match, exclude := p.readFilters(source.Get("match")), p.readFilters(source.Get("exclude"))
	var rules []draft.Rule
	for _, kind := range p.subjectsOf(match, source.Get("match")) {
		if source.Err() != nil {
			break
		}
		c := p.newConverter(source, kind)
		c.match(match, exclude)
		if !slices.ContainsFunc(c.rule.When, celsyntax.IsFalse) {
			c.mutate(source, match)
			rules = append(rules, c.rule)
		}
	}
	return rules
}

func (p *policy) newConverter(source draft.Field, kind subject) *converter {
	c := &converter{policy: p, kind: kind, objectType: kind.Versions[0].Type, rule: draft.Rule{
		Source: source, Name: source.Get("name").Text(), Kinds: []kubeschema.GroupKind{kind.GroupKind}, When: slices.Clone(p.conditions),
	}}
	switch {
	case kind.subresource != "":
		c.rule.Match.Subresources = []v1alpha1.Subresource{kind.subresource}
		c.objectType = p.catalog.Subresource(kind.Kind, kubeschema.Subresource(kind.subresource)).Versions[0].Type
	case kind.GroupKind == kubeschema.PodKind && !source.Get("mutate", "targets").IsSet() && !isGenerated(source):
		c.rule.Templates = p.templates
	case kind.IsStandIn():
		c.note(noteWildcard)
	}
	if kind.version != "" && (!kind.Builtin || len(kind.Versions) > 1) {
		c.objectType = kind.Version(kind.version).Type
		c.note("The policy names the version " + kind.version + ", and a rule matches every version.")
	}
	return c
}

func (c *converter) mutate(source draft.Field, match filters) {
	mutate := source.Get("mutate")
	mutate.Only("patchStrategicMerge", "patchesJson6902", "foreach", "targets", "mutateExistingOnPolicyUpdate")
	scope := c.builtinScope()
	if mutate.Get("targets").IsSet() {
		scope = c.withTarget(scope, mutate, match)
	}
	scope = c.withContext(scope, source.Get("context"), false)
	c.rule.When = append(c.rule.When, c.conditions(scope, source.Get("preconditions")))
	if !slices.ContainsFunc(c.rule.When, celsyntax.IsFalse) {
		c.body(scope, mutate, nil)
	}
}

// body translates a mutate or an entry of a foreach. Kyverno takes the first of foreach and the two patches that it finds.
func (c *converter) body(scope jmespath.Scope, source draft.Field, loops []loop) {
	foreach, merge, operations := source.Get("foreach"), source.Get("patchStrategicMerge"), source.Get("patchesJson6902")
	c.patches++
	if c.patches > maxPatches {
		source.Refuse("the policy comes to more than "+strconv.Itoa(maxPatches)+" patches", "split it")
	}
	p := &patch{converter: c, scope: scope, loops: loops}
	switch {
	case source.Err() != nil:
	case foreach.IsSet():
		for _, entry := range foreach.Items() {
			c.foreach(scope, entry, loops)
		}
	case merge.IsSet():
		p.strategicMerge(merge)
		p.finish(merge)
	case operations.IsSet():
		p.jsonPatch(operations)
		p.finish(operations)
	default:
		source.Malformed("it needs patchStrategicMerge, patchesJson6902 or foreach")
	}
}

func (c *converter) note(sentence string) {
	if !slices.Contains(c.rule.Notes, sentence) {
		c.rule.Notes = append(c.rule.Notes, sentence)
	}
}

// noteAbsence tells that the rule passes over an object on which Kyverno fails, unless a test always holds.
func (c *converter) noteAbsence(isPresent celsyntax.Expr) {
	if c.failsClosed && !celsyntax.IsTrue(isPresent) {
		c.note(noteAbsent)
	}
}

func (c *converter) noteNumbersAfterEdit() {
	if len(c.written[c.kind.GroupKind]) > 0 {
		c.note(noteNumbersStay)
	}
}
