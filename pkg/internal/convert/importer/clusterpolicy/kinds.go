package clusterpolicy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// kindName is an entry of kinds, as in apps/v1/Deployment or Pod/status. What it leaves open is empty.
type kindName struct{ group, version, kind, subresource string }

var apiVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(v\d+((alpha|beta)\d+)?|\*)$`) })

func splitKind(text string) kindName {
	parts := strings.Split(text, "/")
	parts = append(parts[:len(parts)-1], strings.Split(parts[len(parts)-1], ".")...)
	var name kindName
	startsWithVersion := apiVersion().MatchString(parts[0])
	switch {
	case len(parts) == 1:
		name = kindName{kind: parts[0]}
	case len(parts) == 2 && (!startsWithVersion || parts[1] == strings.ToLower(parts[1])):
		name = kindName{kind: parts[0], subresource: parts[1]}
	case len(parts) == 2:
		name = kindName{version: parts[0], kind: parts[1]}
	case len(parts) == 3 && startsWithVersion:
		name = kindName{version: parts[0], kind: parts[1], subresource: parts[2]}
	case len(parts) == 3:
		name = kindName{group: parts[0], version: parts[1], kind: parts[2]}
	case len(parts) == 4:
		name = kindName{group: parts[0], version: parts[1], kind: parts[2], subresource: parts[3]}
	}
	if name.version == kubeschema.AnyName {
		name.version = ""
	}
	if name.group == kubeschema.AnyName {
		name.group = ""
	}
	return name
}

// subject is a kind that a rule is translated for, or the stand-in of a wildcard.
type subject struct {
	*kubeschema.Kind
	subresource v1alpha1.Subresource
	// version is the one that the policy names, if any.
	version string
}

// covers reports whether an entry of kinds stands for all of a subject.
func (n kindName) covers(s subject) bool {
	return (n.group == "" || n.group == s.Group) && (n.kind == kubeschema.AnyName || n.kind == s.Kind.Kind) && n.subresource == string(s.subresource)
}

// subjectsOf returns each kind that a match names, once.
func (p *policy) subjectsOf(match filters, at draft.Field) []subject {
	var subjects []subject
	for _, f := range match.list {
		for _, entry := range f.at.Get("resources", "kinds").Items() {
			s, ok := p.subjectOf(entry)
			isKnown := slices.ContainsFunc(subjects, func(other subject) bool { return other.GroupKind == s.GroupKind && other.subresource == s.subresource })
			if ok && !isKnown {
				subjects = append(subjects, s)
			}
		}
		if len(f.kinds) == 0 && match.isAny {
			f.at.Refuse("it names no kinds", "list the kinds that it is for")
		}
	}
	if len(subjects) == 0 {
		at.Refuse("it names no kinds", "list the kinds that it is for")
	}
	return subjects
}

func (p *policy) subjectOf(entry draft.Field) (s subject, ok bool) {
	name := splitKind(entry.Text())
	s = subject{Kind: kubeschema.Wildcard{Group: cmp.Or(name.group, kubeschema.AnyName)}.StandIn(), subresource: v1alpha1.Subresource(name.subresource)}
	isBinding := s.subresource == v1alpha1.SubresourceBinding && name.kind == kubeschema.PodKind.Kind
	isStatus := s.subresource == v1alpha1.SubresourceStatus && name.kind != kubeschema.AnyName
	switch {
	case s.subresource != "" && !isBinding && !isStatus:
		advice := "keep this policy in Kyverno, or take the subresource out"
		if name.subresource == "ephemeralcontainers" {
			advice = "take it out, and write a step whose containers.types has Ephemeral"
		}
		entry.Refuse("a rule can match only the subresources binding and status of a named kind", advice)
		return s, false
	case name.kind == kubeschema.AnyName:
		return s, true
	case celsyntax.HasWildcard(name.group + name.kind + name.version):
		entry.Refuse("a rule cannot match kinds by a part of their name", "list the kinds")
		return s, false
	}
	kind, err := p.kindNamed(name)
	if err != nil {
		entry.Refuse(err.Error(), "write a custom kind as group/version/Kind, or give its CRD with --crd")
		return s, false
	}
	s.Kind, s.version = kind, name.version
	return s, true
}

// kindNamed finds the group of a kind that has none. Kyverno would ask the cluster.
func (p *policy) kindNamed(name kindName) (*kubeschema.Kind, error) {
	kinds, err := kubeschema.ParseKinds(strings.TrimPrefix(name.group+"/"+name.kind, "/"))
	if err == nil && len(kinds) == 1 {
		return p.catalog.Kind(kinds[0]), nil
	}
	named := slices.DeleteFunc(p.catalog.KindsOfResource(kubeschema.AnyName, kubeschema.AnyName), func(kind *kubeschema.Kind) bool {
		return kind.Kind != name.kind || name.group != ""
	})
	if len(named) != 1 {
		return nil, fmt.Errorf("the kind %q is not known", name.kind)
	}
	return named[0], nil
}
