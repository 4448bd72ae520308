package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// ContainerFilter chooses containers.
type ContainerFilter struct {
	Names, ExcludeNames, Images Globs
	// Types is never empty.
	Types []v1alpha1.ContainerType
}

// containerTypes has the word by which a rule names each role.
var containerTypes = map[kubeschema.ContainerRole]v1alpha1.ContainerType{
	kubeschema.RoleApp:       v1alpha1.ContainerApp,
	kubeschema.RoleInit:      v1alpha1.ContainerInit,
	kubeschema.RoleSidecar:   v1alpha1.ContainerSidecar,
	kubeschema.RoleEphemeral: v1alpha1.ContainerEphemeral,
}

// Selects reports whether the filter chooses a container of the named list.
func (f *ContainerFilter) Selects(list string, container *jsontree.Node) bool {
	if !slices.Contains(f.Types, containerTypes[kubeschema.RoleOf(list, container)]) {
		return false
	}
	name, image := container.Get("name").Text(), container.Get("image").Text()
	return f.Names.Allow(name) && !f.ExcludeNames.Match(name) && f.Images.Allow(image)
}

// lists returns the lists of a pod's spec from which the filter can choose, in order of name.
// A template has no ephemeral containers, so their list is left out unless it is the only one.
func (f *ContainerFilter) lists(kind *kubeschema.Kind) []string {
	var lists []string
	for role, containerType := range containerTypes {
		if slices.Contains(f.Types, containerType) {
			lists = append(lists, role.List())
		}
	}
	if kind.GroupKind != kubeschema.PodKind && len(lists) > 1 {
		lists = slices.DeleteFunc(lists, func(list string) bool { return list == kubeschema.EphemeralContainers })
	}
	slices.Sort(lists)
	return slices.Compact(lists)
}
