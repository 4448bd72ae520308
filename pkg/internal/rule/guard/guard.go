// Package guard holds back edits that would apply and still do harm: get an update
// refused, restart an application, or fight a controller.
//
// A guard compares three forms of one object: object, as the write has it without today's
// rules; oldObject, as the cluster has it stored; and mutated, as the rules left it. It returns
// mutated with object's values where it holds an edit back. It does not matter which rule made
// which edit, and to take an earlier edit out is an edit too.
package guard

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Write is one CREATE or UPDATE. Each guard is one of its methods.
type Write struct {
	Kind *kubeschema.Kind
	Type *kubeschema.Type
	// Object is the request's, with the stored edits that a manifest lacks when it is sent again.
	Object *jsontree.Node
	// Own is the object that the rules ran on, which lacks our earlier edits.
	Own *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
	// Unchanged has those of Object's pod templates that an update leaves as the user had them.
	Unchanged sets.Set[*jsontree.Node]
	// AllowRollout lets the write restart pods, for a change that a user asked for.
	AllowRollout bool
	// OptOutLabel is empty if nothing may opt out.
	OptOutLabel string
	// OwnerSelector, if set, returns what is known of the selector of the object's controller.
	OwnerSelector func() labels.Requirements
}
