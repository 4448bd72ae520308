package clusterpolicy

import (
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// builtinScope has the variables that Kyverno gives every rule.
func (c *converter) builtinScope() jmespath.Scope {
	return jmespath.Scope{Note: c.note, ComparesNumbers: c.noteNumbersAfterEdit}.
		With("request", c.request).
		With("images", c.images).
		With("serviceAccountName", func() jmespath.Value { return serviceAccountPart(3) }).
		With("serviceAccountNamespace", func() jmespath.Value { return serviceAccountPart(2) })
}

// serviceAccountPart returns a part of system:serviceaccount:NAMESPACE:NAME, or "" for any other user.
func serviceAccountPart(index int64) jmespath.Value {
	return jmespath.Text(celsyntax.Fill("_1.startsWith(_2) ? _1.split(':')[_3] : ''",
		celsyntax.Fill("request.userInfo.username"), celsyntax.String(serviceaccount.ServiceAccountUsernamePrefix), celsyntax.Int(index)))
}

// object returns the object in the request.
func (c *converter) object() jmespath.Value {
	object := jmespath.Of(celsyntax.Ident(celenv.Object), c.objectType)
	object.IsValidated, object.IsNeverEmpty = c.kind.Builtin, true
	if c.kind.Builtin {
		return object
	}
	// Whatever else a custom kind has, its metadata is as in every other.
	metadata := jmespath.Of(celsyntax.Fill("object.metadata"), c.objectType.Child("metadata"))
	metadata.IsValidated = true
	return overriding(object, map[string]jmespath.Value{"metadata": metadata})
}

// overriding returns a map in which some entries have been replaced.
func overriding(whole jmespath.Value, entries map[string]jmespath.Value) jmespath.Value {
	changed := whole
	changed.Member = func(key jmespath.Value) jmespath.Value {
		text, _ := celsyntax.Text(key.Expr)
		if value, ok := entries[text]; ok {
			return value
		}
		return whole.At(key)
	}
	return changed
}

// objectInRequest is object, with the values that are known for the kind, or are better read from the request.
func (c *converter) objectInRequest() jmespath.Value {
	object, known := c.object(), map[string]jmespath.Value{}
	if c.kind.Scope == kubeschema.Namespaced {
		known["metadata"] = overriding(object.Field("metadata"), map[string]jmespath.Value{"namespace": c.requestNamespace()})
	}
	if !c.kind.IsStandIn() && c.kind.subresource != v1alpha1.SubresourceBinding && len(c.rule.Templates) == 0 {
		known["kind"] = jmespath.Constant(jsontree.NewString(c.kind.Kind.Kind))
	} else {
		known["kind"] = sureName("object.kind")
	}
	return overriding(object, known)
}

// sureName returns a string that every request has.
func sureName(path string) jmespath.Value {
	name := jmespath.Text(celsyntax.Fill(path))
	name.IsNeverEmpty, name.IsNeverNumber = true, true
	return name
}

func (c *converter) requestNamespace() jmespath.Value {
	namespace := jmespath.Text(celsyntax.Fill("request.namespace"))
	namespace.IsNeverEmpty = true
	if c.kind.Scope != kubeschema.Namespaced {
		namespace.Optional = celsyntax.Fill("request.?namespace")
		namespace.Presence = celsyntax.HasValue(namespace.Optional)
	}
	return namespace
}

func (c *converter) request() jmespath.Value {
	request := jmespath.Of(celsyntax.Ident(celenv.Request), kubeschema.FromGo(reflect.TypeFor[admissionv1.AdmissionRequest]()))
	request.IsValidated = true
	oldObject := jmespath.Of(celsyntax.Ident(celenv.OldObject), c.objectType)
	oldObject.Presence, oldObject.IsNullIfAbsent = celsyntax.Fill("oldObject != null"), true
	oldObject.IsValidated = c.kind.Builtin
	user := jmespath.Of(celsyntax.Fill("request.userInfo"), request.Type.Child("userInfo"))
	user.IsValidated = true
	kind := jmespath.Of(celsyntax.Fill("request.kind"), request.Type.Child("kind"))
	roles := jmespath.Value{Type: kubeschema.Untyped}
	return overriding(request, map[string]jmespath.Value{
		"object": c.objectInRequest(), "oldObject": oldObject, "operation": sureName("request.operation"), "namespace": c.requestNamespace(),
		"userInfo": overriding(user, map[string]jmespath.Value{"username": sureName("request.userInfo.username")}),
		"kind":     overriding(kind, map[string]jmespath.Value{"kind": sureName("request.kind.kind")}),
		"roles":    roles, "clusterRoles": roles,
	})
}

// namespaceObject has the whole type of a Namespace. A rule that reads more of it than kubegraft keeps does not load, and is so refused.
func (c *converter) namespaceObject() jmespath.Value {
	namespace := jmespath.Of(celsyntax.Ident(celenv.NamespaceObject), c.catalog.Kind(kubeschema.NamespaceKind).Versions[0].Type)
	namespace.IsValidated = true
	if c.kind.Scope != kubeschema.Namespaced {
		namespace.Presence = celsyntax.Fill("namespaceObject != null")
	}
	return namespace
}
