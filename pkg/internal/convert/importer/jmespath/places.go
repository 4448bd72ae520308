package jmespath

import (
	"fmt"
	"slices"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// Place says where some of a list's items are kept, for a loop that is to edit them.
type Place struct {
	// Path starts with a variable, such as request, and has [*] for each list on the way.
	Path fieldpath.Path
	// Filter, if set, gives the test that an item must pass.
	Filter func(item Value) celsyntax.Expr
}

// Places returns where the items of a list expression are, or nil if
// the expression computes its items, or is not of a form that says so.
func (s Scope) Places(at draft.Field) []Place {
	t := &translator{Scope: s, at: at}
	node, ok := t.parse(t.takeInserts(at.Text()))
	if !ok {
		return nil
	}
	places := t.places(node, []Place{{}})
	for i, place := range places {
		if len(place.Path) == 0 {
			return nil
		}
		places[i] = place.items()
	}
	return places
}

func (p Place) items() Place {
	if len(p.Path) > 0 && !p.Path[len(p.Path)-1].Items() {
		p.Path = p.Path.Join(fieldpath.Segment{})
	}
	return p
}

// maxPlaces keeps lists of lists from multiplying.
const maxPlaces = 16

// places is eval for where values are, and not for what they are. It returns nil if it cannot tell.
func (t *translator) places(node gojmespath.ASTNode, current []Place) []Place {
	if len(current) == 0 || len(current) > maxPlaces {
		return nil
	}
	children := node.Children
	switch node.NodeType {
	case gojmespath.ASTIdentity, gojmespath.ASTCurrentNode:
		return current
	case gojmespath.ASTField:
		key := fmt.Sprint(node.Value)
		if key == "" || hasInsert(key) || slices.ContainsFunc(current, func(p Place) bool { return p.Filter != nil }) {
			return nil
		}
		return changed(current, func(p Place) Place { return Place{Path: p.Path.Join(fieldpath.Segment{Key: key})} })
	case gojmespath.ASTSubexpression, gojmespath.ASTPipe:
		return t.places(children[1], t.places(children[0], current))
	case gojmespath.ASTFlatten:
		return changed(t.places(children[0], current), Place.items)
	case gojmespath.ASTProjection:
		return t.places(children[1], changed(t.places(children[0], current), Place.items))
	case gojmespath.ASTFilterProjection:
		return t.places(children[1], changed(t.places(children[0], current), func(p Place) Place { return t.filtered(p.items(), children[2]) }))
	case gojmespath.ASTOrExpression:
		if list, isList := children[1].Value.([]any); !isList || len(list) > 0 {
			return nil
		}
		return t.places(children[0], current)
	case gojmespath.ASTMultiSelectList:
		var all []Place
		for _, child := range children {
			some := t.places(child, current)
			if some == nil {
				return nil
			}
			all = append(all, some...)
		}
		return all
	default:
		return nil
	}
}

func (t *translator) filtered(p Place, filter gojmespath.ASTNode) Place {
	earlier := p.Filter
	p.Filter = func(item Value) celsyntax.Expr {
		if earlier == nil {
			return t.test(filter, item)
		}
		return celsyntax.And(earlier(item), t.test(filter, item))
	}
	return p
}

func changed(places []Place, change func(Place) Place) []Place {
	var results []Place
	for _, p := range places {
		results = append(results, change(p))
	}
	return results
}
