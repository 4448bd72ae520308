package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// DryRun says how far an update goes.
type DryRun string

// The values of DryRun, as kubectl names them.
const (
	DryRunNone   DryRun = "none"   // The patch is stored.
	DryRunClient DryRun = "client" // It is not sent.
	DryRunServer DryRun = "server" // It is validated and admitted, but not stored.
)

// Change is a verified patch for one version of an object.
type Change struct {
	// Patch is nil if there is nothing to change.
	Patch []byte
	// Object is the object as Patch leaves it.
	Object *jsontree.Node
	Notes  []string
	// Frozen, if set, says why the API server is expected to refuse the change.
	// The server still has the last word: it lets a suspended Job be moved, for one.
	Frozen error
}

// Planner works out the change to an object as it is stored.
type Planner func(ctx context.Context, stored *jsontree.Node) (Change, error)

// Update is what came of a change. Its Patch ends with the precondition, and its
// Object is the server's answer if there was one.
type Update struct {
	Change
	Stored *jsontree.Node
	// Conflicts is how often another writer came first.
	Conflicts int
}

// conflictBackoff stays short, since a busy object is best caught between two writes.
var conflictBackoff = wait.Backoff{Duration: 2 * time.Millisecond, Factor: 1.05, Jitter: 1, Steps: 100}

// Update patches an object on condition that it is still the version that plan
// saw. If another writer comes first, it reads the object and plans again.
func (c *Client) Update(ctx context.Context, object Reference, plan Planner, dryRun DryRun) (Update, error) {
	var update Update
	var rejection error
	err := wait.ExponentialBackoffWithContext(ctx, conflictBackoff, func(ctx context.Context) (bool, error) {
		stored, err := c.get(ctx, object)
		if err != nil {
			return false, err
		}
		if rejection != nil {
			if version(stored) == version(update.Stored) {
				return false, rejection
			}
			update.Conflicts++
		}
		update.Stored = stored
		if update.Change, err = planOnCondition(ctx, plan, stored); err != nil || update.Patch == nil {
			return true, err
		}
		if dryRun == DryRunClient {
			return true, update.Frozen
		}
		answer, err := c.patch(ctx, object, update.Patch, dryRun)
		// A patch that no longer applies to a newer version is a 422, not a 409.
		if apierrors.IsConflict(err) || apierrors.IsInvalid(err) && !hasCauses(err) {
			rejection = err
			return false, nil
		}
		if apierrors.IsInvalid(err) && update.Frozen != nil {
			err = update.Frozen
		}
		update.Object = answer
		return true, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil && rejection != nil {
		err = fmt.Errorf("another writer came first %d times in a row: %w", conflictBackoff.Steps, rejection)
	}
	return update, err
}

// hasCauses reports whether the server named the fields at fault, which it does
// only for a patch that applied.
func hasCauses(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Details != nil && len(status.ErrStatus.Details.Causes) > 0
}

var versionPath = jsontree.Pointer{"metadata", "resourceVersion"}

func version(object *jsontree.Node) string { return object.Get(versionPath...).Text() }

// planOnCondition ends the planned patch by setting the resourceVersion that it
// was made for, which the API server takes as a precondition.
func planOnCondition(ctx context.Context, plan Planner, stored *jsontree.Node) (Change, error) {
	change, err := plan(ctx, stored)
	if err != nil || change.Patch == nil {
		change.Object = stored
		return change, err
	}
	if own := version(change.Object); own != "" && own != version(stored) {
		return Change{}, fmt.Errorf("the patch is for resourceVersion %s, but the object is at %s", own, version(stored))
	}
	operations, err := jsontree.Parse(change.Patch)
	if err != nil {
		return Change{}, err
	}
	// To the API server, a replace also adds a key that the patch has removed.
	last, err := jsontree.Parse(jsontree.EncodePatch([]jsontree.Edit{
		{Op: jsontree.Replace, Path: versionPath, Value: stored.Get(versionPath...)},
	}))
	if err != nil {
		return Change{}, err
	}
	change.Patch = jsontree.NewArray(append(operations.Items(), last.Items()...)...).JSON()
	return change, nil
}

func (c *Client) patch(ctx context.Context, object Reference, patch []byte, dryRun DryRun) (*jsontree.Node, error) {
	request := object.address(c.rest.Patch(types.JSONPatchType)).Body(patch).Param("fieldManager", "kubegraft")
	// Without this, the server drops a misspelt field and calls it success.
	request.Param("fieldValidation", metav1.FieldValidationStrict)
	if dryRun == DryRunServer {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return send(ctx, request)
}
