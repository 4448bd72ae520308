// Package guard holds back edits that would apply and still do harm: get an update
// refused, restart an application, or fight a controller.
//
// A guard compares three forms of one object: object, as the request has it; oldObject,
// as the cluster has it stored; and mutated, as the rules left it. It returns mutated
// without the edits that it holds back. It does not matter which rule made which edit.
package guard

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Write is one CREATE or UPDATE. Each guard is one of its methods.
type Write struct {
	Kind   *kubeschema.Kind
	Type   *kubeschema.Type
	Object *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
	// Drafts are the states that the object went through where one rule undid another's
	// edit. OldObject may have what an older rule wrote and a newer rule now overwrites.
	// Mutated then no longer shows that the rules make that value, but a draft does.
	Drafts []*jsontree.Node
	// AllowRollout lets the write restart pods, for a change that a user asked for.
	AllowRollout bool
	// OptOutLabel is empty if nothing may opt out.
	OptOutLabel string
	// OwnerSelector, if set, returns what is known of the selector of the object's controller.
	OwnerSelector func() labels.Requirements
}
