package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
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
		if apierrors.IsConflict(err) || apierrors.IsInvalid(err) && causesOf(err) == nil {
			rejection = err
			return false, nil
		}
		if apierrors.IsInvalid(err) {
			return true, cmp.Or(update.Frozen, withoutObject(err))
		}
		update.Object = answer
		return true, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil && rejection != nil {
		err = fmt.Errorf("another writer came first %d times in a row: %w", conflictBackoff.Steps, rejection)
	}
	return update, err
}

// causesOf returns the faults that the server names, which it does only for a
// patch that applied.
func causesOf(err error) []metav1.StatusCause {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return status.ErrStatus.Details.Causes
	}
	return nil
}

// withoutObject shortens the error for a result that does not decode, in which
// the server quotes the whole object, be it a Secret.
func withoutObject(err error) error {
	const endOfObject = `}": `
	for _, cause := range causesOf(err) {
		if i := strings.LastIndex(cause.Message, endOfObject); cause.Field == "patch" && i >= 0 {
			return errors.New("the API server refuses the result: " + cause.Message[i+len(endOfObject):])
		}
	}
	return err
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
	// Decoding drops unknown members, which strict validation would refuse.
	var operations []operation
	if err := json.Unmarshal(change.Patch, &operations); err != nil {
		return Change{}, err
	}
	// To the API server, a replace also adds a key that the patch has removed.
	precondition := operation{Op: "replace", Path: versionPath.String(), Value: stored.Get(versionPath...).JSON()}
	change.Patch, err = json.Marshal(append(operations, precondition), jsontext.PreserveRawStrings(true))
	return change, err
}

type operation struct {
	Op    string         `json:"op"`
	From  jsontext.Value `json:"from,omitzero"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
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
