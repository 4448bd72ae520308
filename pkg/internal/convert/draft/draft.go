// Package draft turns plain descriptions of edits into the rules that a person would have written, and
// checks that those load and lint clean. The importers and derive say only what is to be edited, and when.
package draft

import (
	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Policy is rules that are converted together or not at all.
type Policy struct {
	// Name may be any text. It is made into a valid name.
	Name        string
	Description string
	// Tool ran the policy, as comments name it: "Kyverno". It is empty if no tool did.
	Tool string
	// Settles is set if the tool, too, runs its rules until the object no longer changes.
	Settles bool
	// Origin, if set, is a sentence for the comment at the top of each rule.
	Origin string
	// Numbered names several rules web, web-2 and so on. It is for a tool that runs policies by name: web-pod would run after web-b.
	Numbered bool
	// Order is spec.order for the first rule.
	Order int32
	// Rules run in this order.
	Rules []Rule
	// Others counts the policy's rules that do not mutate, by their sort, such as "validate".
	Others map[string]int
}

// Rule is a match and its steps. Its expressions read object, oldObject,
// request, namespaceObject and variables, and those of a step also self.
type Rule struct {
	// Source is blamed if the rule does not load or lint clean.
	Source Field
	// Name is the rule's within its policy, if it has one.
	Name string
	// Notes are whole sentences that say where the result differs from the source's, on purpose.
	Notes []string
	// Kinds may have wildcards, in which Kind, and perhaps Group, is kubeschema.AnyName.
	Kinds []kubeschema.GroupKind
	// Templates is set if the rule is for Pod, and the source also runs it on the pod templates of these kinds.
	Templates []kubeschema.GroupKind
	// Match has neither kinds nor when.
	Match v1alpha1.Match
	// When must all hold. They are judged once, before the steps.
	When      []celsyntax.Expr
	Variables []Variable
	Existing  v1alpha1.Existing
	Steps     []Step
}

// Variable is a named expression or, if Lookup is set, an object whose name the expression gives.
type Variable struct {
	Name       string
	Expression celsyntax.Expr
	// Lookup has no name.
	Lookup *v1alpha1.Lookup
}

// Step is one change. It sees what the steps before it have done.
type Step struct {
	// Each leads from the top of the object to the list items that the step
	// runs on, as self. If it is empty the step runs on the object.
	Each fieldpath.Path
	// ContainerWhen are conditions on a container, as self, that Each goes through on its way to
	// deeper items. They can only be those that a step's containers can say, about a name or an image.
	ContainerWhen []celsyntax.Expr
	// When must all hold.
	When   []celsyntax.Expr
	Action rule.Action
	// Value is the fragment of a default or a set: map and list literals, with any expression inside.
	Value celsyntax.Expr
	// Remove has the paths of a remove. An empty one is the item itself.
	Remove   []fieldpath.Path
	Position v1alpha1.Position
}

// FailsOpen is the note for a rule that can fail on an object, where its source would refuse the write.
func FailsOpen(tool string) string {
	return "Where this rule fails, " + tool + " refuses the write. Here it goes on without the rule, unless you add onError: Deny."
}
