package clusterpolicy

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// isMerged reports whether Kyverno merges a list item by item. It replaces any other. It goes by the schema
// that its copy of kustomize has, which is of Kubernetes 1.21 and knows no custom kind.
func (p *patch) isMerged(list place) bool {
	keys := list.mapKeys()
	switch list.key() {
	case "containers", "initContainers", "ephemeralContainers", "env", "volumes", "volumeMounts", "volumeDevices", "hostAliases",
		"topologySpreadConstraints", "secrets", "webhooks", "ownerReferences", "finalizers", "conditions", "podCIDRs":
		return p.kind.Builtin && list.t.Identity != nil
	case "imagePullSecrets":
		return p.kind.Builtin && len(keys) > 1
	case "ports":
		return p.kind.Builtin && (p.kind.HasPod || p.kind.Kind.Kind == "Service")
	default:
		return false
	}
}

func (p *patch) isMergedByName(list place) bool {
	return p.isMerged(list) && len(list.t.Identity.Keys) == 1 && slices.Equal(list.t.Identity.Keys[0].Path, []string{"name"})
}

// mergeList sorts the items of a list in a patch: those that choose the object's items, those that delete one, and plain ones.
func (p *patch) mergeList(source draft.Field, at place) {
	var plain []jmespath.Value
	isReplaced := false
	for _, item := range source.Items() {
		isMap := item.Value.Kind() == jsontree.Object
		switch {
		case hasAnchor(item, global):
			// It is only a condition, and whatever else it has is not written.
		case hasAnchor(item, conditional, addIfAbsent):
			p.mergeChosen(anchoredItem(source), at)
		case isMap && p.loopNamedBy(item.Get("name"), at) != nil && p.isMergedByName(at):
			p.mergeChosen(item, at)
		case isMap && item.Get(directive).Text() == "replace" && len(item.Members()) == 1:
			isReplaced = true
		case isMap && item.Get(directive).IsSet():
			p.deleteItem(item, at)
		default:
			plain = append(plain, p.plainValue(item, at.t.Item()))
		}
	}
	if isReplaced {
		p.replace(source, at, jmespath.List(plain))
	} else if len(plain) > 0 || len(source.Items()) == 0 {
		p.mergeItems(source, at, jmespath.List(plain))
	}
}

// mergeItems writes plain items.
func (p *patch) mergeItems(source draft.Field, at place, list jmespath.Value) {
	isEmpty := list.Items != nil && len(list.Items) == 0
	switch {
	case p.isMerged(at) && isEmpty:
	case p.isMerged(at):
		p.note(noteKeepsPlace)
		p.noteWithin(at, list)
		p.add(edit{place: at, source: source, action: actionFor(at.t, list), written: p.need(source, list), position: v1alpha1.PositionFirst})
	case isKept(at, list) && !isEmpty:
		p.keep(source, at, list)
	default:
		p.replace(source, at, list)
	}
}

// isKept reports whether a list that Kyverno replaces with a value is merged here. To lose the user's own tolerations
// or envFrom is never what a policy means. To give all of a list of scalars, such as the capabilities to add, often is.
func isKept(list place, value jmespath.Value) bool {
	if list.t.Identity == nil || list.t.Identity.Inferred {
		return false
	}
	dropsAll := slices.ContainsFunc(value.Items, func(item jmespath.Value) bool { return item.Constant().Text() == "ALL" })
	return len(list.t.Identity.Keys) > 0 || list.key() == "finalizers" || list.key() == "drop" && !dropsAll
}

// noteWithin tells of the differences within plain items, should the object have one of them already.
func (p *patch) noteWithin(at place, value jmespath.Value) {
	if at.t.Shape == kubeschema.List && at.t.Identity != nil && !p.isMerged(at) {
		p.note(noteKeeps(at.key()))
	}
	for _, item := range value.Items {
		if at.key() == "ports" && item.Field("protocol").IsAbsent() {
			p.note(notePortNumber)
		}
		p.noteWithin(at.enterEach(), item)
	}
	for _, entry := range value.Entries {
		p.noteWithin(at.child(entry.Key), entry.Value)
	}
}

// loopNamedBy returns the loop over the list here, or over another list of containers, if a field is {{ element.name }}.
func (p *patch) loopNamedBy(name draft.Field, list place) *loop {
	if name.Value.Kind() != jsontree.String {
		return nil
	}
	value := valueOf(p.scope, name).Resolved()
	for i, l := range p.loops {
		if value.Expr == nil || len(l.items.path) == 0 || !celsyntax.Same(value.Expr, celsyntax.Select(celsyntax.Ident(l.element), "name")) {
			continue
		}
		loopKeys := l.items.path.MapKeys()
		areContainers := slices.Contains(kubeschema.ContainerLists, list.key()) && slices.Contains(kubeschema.ContainerLists, loopKeys[len(loopKeys)-1])
		if _, isElement := list.enterElement(l); isElement || areContainers {
			return &p.loops[i]
		}
	}
	return nil
}

// mergeChosen edits the object's items that an item of the patch chooses, by its anchors or by the name of a loop's element.
func (p *patch) mergeChosen(item draft.Field, list place) {
	if !p.isMergedByName(list) {
		item.Refuse("Kyverno can edit chosen items only in a built-in list that merges by name, and wipes or ignores any other",
			"use foreach over the list, with a JSON Patch")
		return
	}
	byName, byAnchor := p.loopNamedBy(item.Get("name"), list), p.loopNamedBy(item.Get("(name)"), list)
	if item.Get("name").IsSet() && byName == nil {
		item.Get("name").Refuse("Kyverno ignores the name of an item that has an anchor in it, and edits every item", "write (name) to edit that item alone")
		return
	}
	// Kyverno moves each item that it edits to the front. That keeps their order only if it edits all, from the last.
	at, reorders := list.enterEach(), false
	if l := cmp.Or(byAnchor, byName); l != nil {
		var isElement bool
		at, isElement = list.enterElement(*l)
		if !isElement && byAnchor == nil {
			item.Get("name").Refuse("for an element of another list, Kyverno adds a container with this name to "+list.key(), "loop over each list by itself, or write (name)")
		}
		if !isElement {
			return // No two containers of a pod have one name.
		}
		passesOverSome := len(l.when) > 0 || !celsyntax.IsTrue(l.filter) || hasAnchor(item, addIfAbsent)
		reorders = passesOverSome || l.isAscending
	}
	test := p.anchorTests(item, at.value)
	if reorders || !celsyntax.IsTrue(test) {
		p.note(noteKeepsPlace)
	}
	carriesOver := hasAnchor(item, addIfAbsent) || hasAnchoredList(item)
	reachesSeveral := byAnchor == nil || addsWithin(item)
	ignoresName := byName != nil && hasAnchor(item, conditional)
	if carriesOver && reachesSeveral || ignoresName {
		p.note(noteEachAlone)
	}
	p.mergeMap(item, at.where(test), rule.ActionSet)
}

func hasAnchoredList(source draft.Field) bool {
	if source.Value.Kind() == jsontree.Array {
		return hasAnchor(source, conditional)
	}
	return source.Value.Kind() == jsontree.Object && slices.ContainsFunc(source.Members(), hasAnchoredList)
}

// deleteItem translates an item that has $patch: delete, and the keys by which it is found.
func (p *patch) deleteItem(item draft.Field, list place) {
	if item.Get(directive).Text() != "delete" || !p.isMerged(list) {
		item.Get(directive).Refuse("in an item, this has a translation only as delete, in a list that Kyverno merges", "use foreach over the list, with a JSON Patch")
		return
	}
	var chosen fieldpath.Segment
	for _, key := range list.t.Identity.Keys {
		field := item.Get(key.Path...)
		if value := valueOf(p.scope, field).Constant(); value.IsScalar() {
			chosen.Tests = append(chosen.Tests, fieldpath.Test{Field: key.Path, Value: value.Text()})
		} else if field.IsSet() || key.Default == "" {
			field.Refuse("an item to delete needs a constant here", "use foreach over the list, with a JSON Patch")
		}
	}
	p.add(edit{place: list, source: item, action: rule.ActionRemove, removed: fieldpath.Path{chosen}})
}
