package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

const cannotCheck = "a policy cannot check whether the result would be valid"

// editableChild returns the place of a map's entry, and refuses the rule if a policy cannot edit it safely.
func (c *compiler) editableChild(parent place, key string) place {
	at := parent.child(key)
	if !isPrintable(key) {
		c.refuse(at.source, "the API server would damage a key with control characters in a patch")
	}
	if parent.identity != nil && slices.ContainsFunc(parent.identity.Keys, func(k kubeschema.Key) bool { return k.Path[0] == key }) {
		c.refuse(at.source, "%s tells the list's items apart, and a policy cannot check that they stay distinct", key)
	}
	at.field = kubeschema.Field{}
	if field := parent.t.Fields[key]; field != nil {
		at.field = *field
	}
	if parent.t.Shape == kubeschema.Map {
		at.demands.Required = validity.DemandsOn(parent.t, key).Required
		return at
	}

	if parent.t.Model == podSpecModel && key == kubeschema.InitContainers {
		at.container.isInit = yes
	}

	fields, isListed := c.supported[parent.t.Model]
	support, isSupported := fields[key]
	at.demands = validity.DemandsOn(parent.t, key)
	at.support = support
	if !isListed {
		at.support.removable = parent.support.removable
	}
	// A built-in value that is written whole has been checked as a whole.
	isCheckedWhole := at.isNew && parent.t.OpenAPI == nil
	switch {
	case at.t.Model == metadataModel || isSupported:
		at.demands.Related = false
	case isListed, c.hasTwoForms(parent.t, key), at.demands.Related && !isCheckedWhole:
		c.refuseRelated(at, key)
	}
	return at
}

func (c *compiler) refuseRelated(at place, key string) {
	c.refuse(at.source, "%s is validated together with other fields, and %s", key, cannotCheck)
}

// hasTwoForms reports whether a field's meaning depends on a type beside it, on another spelling, or on the pod's labels.
func (c *compiler) hasTwoForms(t *kubeschema.Type, key string) bool {
	isVariant := t.Variants != nil && t.Model != seccompModel && (key == kubeschema.Discriminator || t.Variants[key] != "")
	return c.plan.Kind.Builtin && (isVariant || kubeschema.IsSpelling(key) || key == "matchLabelKeys" || key == "mismatchLabelKeys")
}

// childToWrite is editableChild for an entry of a fragment, which is about to be written.
func (c *compiler) childToWrite(parent place, key string, f *merge.Fragment) place {
	parent.source = below(parent.source, key)
	at := c.editableChild(parent, key)
	if err := parent.t.CheckRelease(key, c.options.Minor); err != nil {
		c.refuse(at.source, "%v", err)
	}
	e := &edit{compiler: c, place: &at, key: key, value: f.Get(key), siblings: f}
	if at.support.refilled || at.demands.Related && e.value.Expr != nil {
		c.refuseRelated(at, key)
	}
	if validity.IsForLinuxOnly(parent.t, key) && c.rule.Match.OS != v1alpha1.OSLinux {
		e.avoid(e.pod("spec", "os", "name").is(quote(string(v1alpha1.OSWindows))), "cannot be set in a pod for Windows")
	}
	if !isCheckedByParts(at.t) {
		e.check()
	}
	return at
}

// newItem returns the place of an item that is about to be added to a list.
func (c *compiler) newItem(item *merge.Fragment, list place) place {
	at := list
	at.t, at.current, at.isNew = item.Type, ref{}, true
	at.pointer.rest += "/-"
	if c.step.Prepend {
		at.pointer.rest = list.pointer.rest + "/0"
	}
	if isCheckedByParts(list.t) {
		(&edit{compiler: c, place: &at, value: item}).check()
	}
	return at
}

// isCheckedByParts reports whether a field's check is for each of its entries or items, and not for the whole.
func isCheckedByParts(t *kubeschema.Type) bool {
	return t.Shape == kubeschema.Map || t.Identity != nil && len(t.Identity.Keys) > 0
}
