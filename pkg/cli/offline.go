package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// requestFlags give the parts of a request that a manifest does not, and say what to make of the answer.
type requestFlags struct {
	warnOnFailure bool
	user          authenticationv1.UserInfo
	explain       bool
	optOutLabel   string
}

func (f *requestFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.user.Username, "as", kubeschema.DefaultUser, "the user name that rules see in request.userInfo")
	flags.StringArrayVar(&f.user.Groups, "as-group", nil, "a group that rules see in request.userInfo; may be repeated")
	flags.BoolVar(&f.explain, "explain", false, "say why each rule matched or not, what it changed, and what a guard held back")
	flags.BoolVar(&f.warnOnFailure, "warn-on-failure", false,
		"warn of a rule that fails and go on without its edits, as the webhook does, unless it has onError: Deny")
	addOptOutFlag(cmd, &f.optOutLabel)
}

// offline stands in for the API server: it sends the objects of manifests to the engine.
type offline struct {
	requestFlags
	rules      *rule.Set
	catalog    *kubeschema.Catalog
	namespaces *fileNamespaces
	// optedOut reports whether a namespace has the opt-out label.
	optedOut func(namespace string) bool
	// namespace is that of objects that name none.
	namespace string
	stored    storedObjects
	notes     io.Writer
}

// mutateFile runs the rules on a file's objects, records the changes in it, and
// shows each document to visit.
func (o *offline) mutateFile(ctx context.Context, file *yamledit.File, visit func(yamledit.Revision, []outcome)) error {
	for document, err := range yamlread.Manifests(file.Name, file.Data) {
		if err != nil {
			return err
		}
		writeReadWarnings(o.notes, document)
		revision, outcomes, err := o.mutateDocument(ctx, document)
		if err != nil {
			return err
		}
		if revision.Reencoded {
			fmt.Fprintf(o.notes, "%s:%d: note: the edits could not be spliced in, so this document lost its comments and layout\n", file.Name, document.Line)
		}
		file.Add(revision)
		visit(revision, outcomes)
	}
	return nil
}

func (o *offline) mutateDocument(ctx context.Context, document yamlread.Document) (yamledit.Revision, []outcome, error) {
	rules, err := withFunctionConfig(o.rules, o.catalog, document)
	if err != nil {
		return yamledit.Revision{}, nil, err
	}
	if rules == nil {
		return yamledit.Revision{}, nil, errNoRules
	}
	mutator := engine.New((*engine.Rules)(rules), engine.Options{Namespaces: o.namespaces, Explain: o.explain, OptOutLabel: o.optOutLabel})
	var outcomes []outcome
	var edits []jsontree.Edit
	for _, object := range yamlread.Objects(document) {
		own, err := o.mutateObject(ctx, mutator, rules, object)
		if err != nil {
			return yamledit.Revision{}, nil, fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
		}
		outcomes = append(outcomes, own)
		for _, edit := range own.edits {
			edit.Path = slices.Concat(object.Path, edit.Path)
			edits = append(edits, edit)
		}
	}
	revision, err := yamledit.Revise(document, edits)
	return revision, outcomes, err
}

func (o *offline) mutateObject(ctx context.Context, mutator *engine.Engine, rules *rule.Set, object yamlread.Document) (outcome, error) {
	if isBareKustomization(object) {
		return outcome{object: object}, nil
	}
	request, err := o.request(object.Value)
	if err != nil {
		return outcome{}, err
	}
	// A custom kind's group has a dot in it, so this is a slip that would pass for a match of no rule.
	if kind := (kubeschema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}); !strings.Contains(kind.Group, ".") && !o.catalog.Kind(kind).Builtin {
		fmt.Fprintf(o.notes, "%s: warning: apiVersion %s has no kind %q\n", object.Locate(), object.Value.Get("apiVersion").Text(), kind.Kind)
	}
	if o.optedOut(request.Namespace) {
		if o.explain {
			fmt.Fprintf(o.notes, "%s is left out: its namespace has the label %s\n", object.Locate(), o.optOutLabel)
		}
		return outcome{object: object}, nil
	}
	result, err := mutator.Mutate(ctx, request)
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w", object.ObjectName(), err)
	}
	if o.explain {
		fmt.Fprintf(o.notes, "%s (%s)\n", object.Locate(), request.Operation)
		writeTrace(o.notes, result.Trace)
	}
	return newOutcome(object, result, rules)
}

func (o *offline) request(object *jsontree.Node) (*admissionv1.AdmissionRequest, error) {
	object, id, err := o.place(object)
	if err != nil {
		return nil, err
	}
	request, err := o.catalog.NewRequest(object, o.stored.take(id))
	if err != nil {
		return nil, err
	}
	request.Namespace, request.UserInfo = id.namespace, o.user
	return request, nil
}

// place works out which namespace an object goes to, and fills it in as the API
// server does before admission. A custom kind without its CRD is taken to have one.
func (o *offline) place(object *jsontree.Node) (*jsontree.Node, objectID, error) {
	gvk, err := kubeschema.KindOf(object)
	if err != nil {
		return nil, objectID{}, err
	}
	metadata := object.Get("metadata")
	id := objectID{kind: gvk.GroupKind(), name: metadata.Get("name").Text()}
	if o.catalog.Kind(id.kind).Scope == kubeschema.Cluster {
		return object, id, nil
	}
	id.namespace = cmp.Or(metadata.Get("namespace").Text(), o.namespace, metav1.NamespaceDefault)
	if metadata.Kind() == jsontree.Object {
		object = object.Put([]string{"metadata", "namespace"}, jsontree.NewString(id.namespace))
	}
	return object, id, nil
}
