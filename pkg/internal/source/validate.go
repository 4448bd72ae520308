package source

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Validate refuses a Mutation that fails the checks at load.
func (c *Cluster) Validate(ctx context.Context, request admission.Request) admission.Response {
	m, stored := Mutation(), Mutation()
	if err := m.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	// A bad rule that got in must still be able to lose a finalizer or gain a label.
	if stored.UnmarshalJSON(request.OldObject.Raw) == nil && equality.Semantic.DeepEqual(m.Object["spec"], stored.Object["spec"]) {
		return admission.Allowed("")
	}
	crds, err := c.crds.find(ctx, kindsOf(m), c.Latest().crds)
	if err != nil {
		return admission.Allowed("").WithWarnings("kubegraft could not read the cluster's CRDs, so see the rule's status: " + err.Error())
	}
	// Without the OpenAPI the rule is checked as it would run, and Sync reports the error.
	server, _ := c.schemas.Read(ctx, kindsOf(m))
	v := compileMutation(m, crds.catalog(server))
	var warnings []string
	if v.unsupported() {
		// Allowing this lets one set of rules be applied to clusters of several versions.
		warnings = append(warnings, v.err.Error())
	} else if v.err != nil {
		return admission.Denied(v.err.Error())
	}
	if v.rule != nil {
		warnings = append(warnings, caveats(v.rule)...)
	}
	// Allowing this lets a rule move from the chart to an object with no gap.
	if c.files.good.Load().has(m.GetName()) {
		warnings = append(warnings, nameTakenError(m.GetName()).Error())
	}
	return admission.Allowed("").WithWarnings(warnings...)
}
