package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// updateKnative is update for a Knative Service or Configuration. It makes the change in
// a form that Knative accepts, and says what became of the bounds on the scale.
func (c *Client) updateKnative(ctx context.Context, object Reference, plan Planner, dryRun DryRun) (Update, error) {
	var patched *jsontree.Node // The object as the latest plan leaves it.
	planRevision := func(ctx context.Context, stored *jsontree.Node) (Change, error) {
		change, err := plan(ctx, stored)
		patched = change.Object
		if err != nil || change.Patch == nil {
			return change, err
		}
		return withNewRevision(change, stored)
	}

	update, err := c.update(ctx, object, planRevision, dryRun)
	advice := crossedBounds(patched)
	// Knative's webhook refuses an invalid object with a 400, and not the usual 422.
	if apierrors.IsBadRequest(err) && advice != "" {
		return Update{}, fmt.Errorf("%w\n%s", err, advice)
	}
	if err != nil {
		return Update{}, err
	}
	if dryRun == DryRunClient && advice != "" {
		update.Notes = append(update.Notes, "note: unless a rule wrote the maximum, Knative will refuse this: "+advice)
	}
	update.Notes = append(update.Notes, lostMaximumNotes(patched, update.Object)...)
	return update, nil
}
