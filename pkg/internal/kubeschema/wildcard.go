package kubeschema

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Wildcard stands for the kinds of one API group, or of every group.
type Wildcard struct {
	// Group is AnyName for every group, and "" for the core group.
	Group string
}

// AnyName takes the place of a group, a kind or a resource, as it does in a webhook's rules.
const AnyName = "*"

// coreGroupName is how a wildcard names the group whose real name is empty.
const coreGroupName = "core"

// IsWildcard reports whether an entry of match.kinds is meant as a wildcard, be it a valid one or not.
func IsWildcard(name string) bool { return strings.Contains(name, AnyName) }

// ParseWildcard reads * or group/*.
func ParseWildcard(name string) (Wildcard, error) {
	if name == AnyName {
		return Wildcard{Group: AnyName}, nil
	}
	group, endsInStar := strings.CutSuffix(name, "/"+AnyName)
	switch {
	case !endsInStar || group != AnyName && IsWildcard(group):
		return Wildcard{}, fmt.Errorf(`%q is no glob: a wildcard is "*", or a whole group such as "apps/*"`, name)
	case group == coreGroupName:
		return Wildcard{}, nil
	case group == AnyName, isBuiltinGroup(group), isCustom(GroupKind{Group: group, Kind: "Kind"}):
		return Wildcard{Group: group}, nil
	default:
		return Wildcard{}, unknownGroupError(name, group)
	}
}

func isBuiltinGroup(group string) bool {
	return slices.ContainsFunc(builtinResources, func(r apiResource) bool { return r.group == group })
}

func unknownGroupError(name, group string) error {
	if group == "v1" {
		return fmt.Errorf("%q has a version in place of a group; did you mean %q?", name, Wildcard{})
	}
	if unversioned, _, hasVersion := strings.Cut(group, "/"); hasVersion {
		return fmt.Errorf("%q has a version, but a rule matches every version; did you mean %q?", name, Wildcard{Group: unversioned})
	}
	known := []string{coreGroupName}
	for _, r := range builtinResources {
		if r.group == "" {
			continue
		}
		// People shorten a group to its first word, as in rbac/*.
		if strings.HasPrefix(r.group, group+".") {
			return fmt.Errorf("unknown group %q; did you mean %q?", group, Wildcard{Group: r.group})
		}
		known = append(known, r.group)
	}
	nearest, _ := Nearest(group, known)
	return fmt.Errorf("unknown group %q; did you mean %q? A custom kind's group has a dot in it", group, nearest+"/"+AnyName)
}

// String returns the wildcard as a rule has it.
func (w Wildcard) String() string {
	switch w.Group {
	case AnyName:
		return AnyName
	case "":
		return coreGroupName + "/" + AnyName
	default:
		return w.Group + "/" + AnyName
	}
}

// Spans reports whether a group is the wildcard's, or one of them.
func (w Wildcard) Spans(group string) bool { return w.Group == AnyName || w.Group == group }

// StandsFor reports whether a kind is in the wildcard's groups, and need not be named.
func (w Wildcard) StandsFor(gk GroupKind) bool { return w.Spans(gk.Group) && !MustBeNamed(gk) }

// anyObject has what all objects have in common. Its other fields can hold anything.
var anyObject = sync.OnceValue(func() *Type { return asResource("Object", Untyped) })

// StandIn returns a kind against which a rule can be compiled once, for all
// the kinds that the wildcard stands for now or will when more CRDs are installed.
func (w Wildcard) StandIn() *Kind {
	return &Kind{GroupKind: GroupKind{Group: w.Group, Kind: AnyName}, Resource: AnyName, Versions: []Version{{Type: anyObject()}}}
}

// IsStandIn reports whether the kind stands in for those of a wildcard.
func (k *Kind) IsStandIn() bool { return k.Resource == AnyName }
