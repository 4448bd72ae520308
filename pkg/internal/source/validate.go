package source

import (
	"context"
	"encoding/json"
	"net/http"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Validate refuses a Mutation that fails the checks at load.
func (c *Cluster) Validate(ctx context.Context, request admission.Request) admission.Response {
	var m, stored v1alpha1.Mutation
	if err := json.Unmarshal(request.Object.Raw, &m); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	// A bad rule that got in must still be able to lose a finalizer or gain a label.
	if json.Unmarshal(request.OldObject.Raw, &stored) == nil && equality.Semantic.DeepEqual(m.Spec, stored.Spec) {
		return admission.Allowed("")
	}
	crds, err := c.crds.find(ctx, kindsOf(&m), c.state.Load().crds)
	if err != nil {
		return admission.Allowed("").WithWarnings("kubegraft could not read the cluster's CRDs, so see the rule's status: " + err.Error())
	}
	compiled, err := rule.Compile(rule.FromObject(&m), crds.catalog())
	if err != nil {
		return admission.Denied(err.Error())
	}
	warnings := uncheckedKinds(compiled)
	// Allowing this lets a rule move from the chart to an object with no gap.
	if c.files.good.Load().has(m.Name) {
		warnings = append(warnings, nameTakenError(m.Name).Error())
	}
	return admission.Allowed("").WithWarnings(warnings...)
}
