package lookupcache

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// View implements engine.Objects for one set of rules. Each object that it
// returns has all that those rules read of it. It is safe for concurrent use.
type View struct {
	direct  *directReader
	refused map[kubeschema.GroupKind]error
	routes  map[scope]route
}

// route is the way to the objects of one scope.
type route struct {
	selection *selection
	// watch is nil if none keeps all the fields, as may happen while several rules are changing.
	watch *watch
}

// Get answers from a watch if that is current and has the object. Otherwise it asks the API
// server, since the object may have been created a moment ago.
func (v *View) Get(ctx context.Context, key engine.ObjectKey) ([]byte, error) {
	kind := key.Kind.GroupKind()
	name := objectName{Namespace: key.Namespace, Name: key.Name}
	for _, scope := range scopesOf(kind, name) {
		if route, found := v.routes[scope]; found {
			return v.read(ctx, route, name)
		}
	}
	if err := v.refused[kind]; err != nil {
		return nil, err
	}
	return nil, errors.New("no rule in force looks up this object")
}

func (v *View) read(ctx context.Context, route route, name objectName) ([]byte, error) {
	if route.watch == nil {
		return v.direct.get(ctx, route.selection, name)
	}
	object, status := route.watch.get(name)
	if status.phase == current && object != nil {
		return object, nil
	}
	if status.phase == failing && !status.hasServed {
		// A rule does not start on direct reads alone, which would send every request on to the API server.
		return nil, status.err()
	}
	object, err := v.direct.get(ctx, route.selection, name)
	if err != nil && status.phase == failing {
		return nil, fmt.Errorf("the watch was lost, and %w", err)
	}
	return object, err
}
