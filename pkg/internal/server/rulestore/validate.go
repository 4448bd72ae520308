package rulestore

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Validate refuses a Mutation, or a ConfigMap of rule files, that fails the checks at load.
func (c *Cluster) Validate(ctx context.Context, request admission.Request) admission.Response {
	if request.Kind.Kind == "ConfigMap" {
		return c.validateFiles(ctx, request)
	}
	return c.validateMutation(ctx, request)
}

func (c *Cluster) validateMutation(ctx context.Context, request admission.Request) admission.Response {
	m, stored := emptyMutation(), emptyMutation()
	if err := m.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	// A bad rule that got in must still be able to lose a finalizer or gain a label.
	if stored.UnmarshalJSON(request.OldObject.Raw) == nil && equality.Semantic.DeepEqual(m.Object["spec"], stored.Object["spec"]) {
		return admission.Allowed("")
	}
	crds, server, err := c.schemasOf(ctx, kindsOf(m))
	if err != nil {
		return admission.Allowed("").WithWarnings("kubegraft could not read the cluster's CRDs, so see the rule's status: " + err.Error())
	}
	v := compileMutation(m, crds.catalog(server))
	if v.invalid() {
		return admission.Denied(v.err.Error())
	}
	var warnings []string
	// Allowing this lets one set of rules be applied to clusters of several versions.
	if v.unsupported() {
		warnings = append(warnings, v.err.Error())
	}
	if v.rule != nil {
		hasSchema := func(kind *kubeschema.Kind) bool { return kind.Resource != "" }
		warnings = append(warnings, caveats(v.rule, hasSchema)...)
	}
	// Allowing this lets a rule move from the chart to an object with no gap.
	if c.Latest().files.has(m.GetName()) {
		warnings = append(warnings, nameTakenError(m.GetName()).Error())
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

// validateFiles makes helm upgrade fail on a bad rule in the chart's values. The new
// Pods would start without that rule, and so the good version of it would be lost.
func (c *Cluster) validateFiles(ctx context.Context, request admission.Request) admission.Response {
	var files, stored corev1.ConfigMap
	if err := json.Unmarshal(request.Object.Raw, &files); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	// On a create there is no stored object, and every file counts as changed.
	_ = json.Unmarshal(request.OldObject.Raw, &stored)

	var definitions []rule.Definition
	var problems rule.Problems
	for _, name := range slices.Sorted(maps.Keys(files.Data)) {
		// A bad rule that got in must not hold up changes to the others.
		if files.Data[name] == stored.Data[name] {
			continue
		}
		found, err := rule.Read(name, []byte(files.Data[name]))
		definitions = append(definitions, found...)
		problems.Add(err)
	}
	crds, server, err := c.schemasOf(ctx, rule.KindsOf(definitions))
	if err != nil {
		return admission.Allowed("").WithWarnings("kubegraft could not read the cluster's CRDs, so see its log: " + err.Error())
	}
	withCRDs, withoutCRDs := crds.catalog(server), kubeschema.NewClusterCatalog(server)
	var warnings []string
	for _, definition := range definitions {
		v := compile(definition, withCRDs)
		// Helm writes ConfigMaps before CRDs, so a CRD that does not fit may be about to change.
		if v.invalid() && compile(definition, withoutCRDs).invalid() {
			problems.Add(v.err)
		} else if v.err != nil {
			warnings = append(warnings, v.err.Error())
		}
	}
	if len(problems) > 0 {
		return admission.Denied(problems.Error())
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

func (c *Cluster) schemasOf(ctx context.Context, kinds []kubeschema.GroupKind) (crdSet, kubeschema.APIServer, error) {
	crds, err := c.crds.find(ctx, kinds, c.Latest().crds)
	if err != nil {
		return nil, kubeschema.APIServer{}, err
	}
	// Without the OpenAPI a rule is checked as it would run, and Sync reports the error.
	server, _ := c.options.Schemas.Read(ctx, kinds)
	return crds, server, nil
}
