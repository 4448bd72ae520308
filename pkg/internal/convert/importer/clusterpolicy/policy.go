// Package clusterpolicy describes the mutate rules of Kyverno's ClusterPolicy and Policy as drafts.
// It follows Kyverno 1.17.
//
// A rule is translated once for each kind that it matches, since the types of its fields depend on the kind.
// Its patch is walked into edits, and those become steps when it is known which list items they run on.
package clusterpolicy

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// MaxSize is the most bytes that a policy's spec may have as JSON.
const MaxSize = 256 << 10

// maxPatches is the most patches that one policy may come to, over all its kinds and loops.
const maxPatches = draft.MaxSteps

const byHand = "write the rule by hand"

// policy is what the rules of one policy share.
type policy struct {
	top     draft.Field
	catalog *kubeschema.Catalog
	// namespace is that of a Policy, and empty for a ClusterPolicy.
	namespace string
	// failsClosed is set if Kyverno refuses a write on which a rule fails.
	failsClosed bool
	// templates are the kinds to which Kyverno's autogen extends a rule for Pod.
	templates []kubeschema.GroupKind
	// conditions are those of the policy's webhook.
	conditions []celsyntax.Expr
	// written has what the rules so far can change, by kind.
	written map[kubeschema.GroupKind]draft.Places
	patches int
}

// Convert describes a ClusterPolicy or a Policy. It refuses through the policy's fields.
func Convert(top draft.Field, catalog *kubeschema.Catalog) draft.Policy {
	metadata, spec := top.Get("metadata"), top.Get("spec")
	converted := draft.Policy{
		Name: metadata.Get("name").Text(), Tool: "Kyverno", Others: map[string]int{},
		Description: metadata.Get("annotations", "policies.kyverno.io/description").Text(),
	}
	var mutating []draft.Field
	rules := spec.Get("rules").Items()
	if slices.ContainsFunc(rules, isGenerated) && runsAutogen(top) {
		rules = slices.DeleteFunc(rules, isGenerated)
	}
	for _, r := range rules {
		if len(r.Get("mutate").Members()) > 0 {
			mutating = append(mutating, r)
		} else if sort := sortOf(r); sort != "" {
			converted.Others[sort]++
		} else {
			r.Malformed("a rule needs one of mutate, validate, generate and verifyImages")
		}
	}
	if len(mutating) == 0 {
		return converted
	}
	p := readPolicy(top, catalog, len(mutating))
	if p.namespace != "" {
		converted.Name = p.namespace + "-" + converted.Name
	}
	for _, r := range mutating {
		converted.Rules = append(converted.Rules, p.convertRule(r)...)
	}
	return converted
}

func sortOf(r draft.Field) string {
	for _, sort := range []string{"validate", "generate", "verifyImages"} {
		if value := r.Get(sort).Value; len(value.Members())+len(value.Items()) > 0 {
			return sort
		}
	}
	return ""
}

func readPolicy(top draft.Field, catalog *kubeschema.Catalog, mutateRules int) *policy {
	spec := top.Get("spec")
	if spec.Value.SizeUpTo(MaxSize) == MaxSize {
		spec.Refuse("a policy's spec can have at most 256 KiB", "split it")
	}
	spec.Only("rules", "applyRules", "admission", "failurePolicy", "webhookConfiguration", "mutateExistingOnPolicyUpdate",
		// These are about other sorts of rule, about reports, or about how Kyverno itself runs.
		"background", "validationFailureAction", "validationFailureActionOverrides", "emitWarning", "schemaValidation",
		"webhookTimeoutSeconds", "generateExisting", "generateExistingOnPolicyUpdate", "useServerSideApply")
	if admission := spec.Get("admission"); !admission.Bool(true) {
		admission.Refuse("the policy does not run on writes, and every rule of kubegraft does", "remove admission: false if it may")
	}
	if apply := spec.Get("applyRules"); apply.Text() == "One" && mutateRules > 1 {
		apply.Refuse("Kyverno stops at the first rule that changes something, and kubegraft runs them all",
			"give the rules preconditions that exclude each other, and remove applyRules")
	}
	webhook := spec.Get("webhookConfiguration")
	webhook.Only("failurePolicy", "timeoutSeconds", "matchConditions")
	p := &policy{
		top: top, catalog: catalog, templates: autogenKinds(top), written: map[kubeschema.GroupKind]draft.Places{},
		failsClosed: cmp.Or(webhook.Get("failurePolicy").Text(), spec.Get("failurePolicy").Text()) != "Ignore",
	}
	for _, condition := range webhook.Get("matchConditions").Items() {
		test, err := celsyntax.Parse(condition.Get("expression").Text())
		if err != nil {
			condition.Get("expression").Malformed("this is not CEL: " + err.Error())
			continue
		}
		p.conditions = append(p.conditions, test)
		if p.templates != nil && celsyntax.UsesAny(test, celenv.Object, celenv.OldObject) {
			condition.Refuse("Kyverno tests this on workloads as well as on Pods", "make it a precondition, or set autogen-controllers to none")
		}
	}
	if top.Get("kind").Text() == "Policy" {
		namespace := top.Get("metadata", "namespace")
		p.namespace = namespace.Text()
		if p.namespace == "" {
			namespace.Refuse("a Policy covers its own namespace, and this one names none", "add the namespace that it is applied to")
		}
	}
	return p
}
