//go:build !unit

package oracle_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// mutation is a rule that the test can both load into the engine and run by itself.
type mutation struct {
	name  string
	steps []step
}

type action string

const (
	actionDefault action = "default"
	actionSet     action = "set"
	actionRemove  action = "remove"
)

type step struct {
	target     v1alpha1.Target
	containers *rule.ContainerFilter
	each       fieldpath.Path
	action     action
	first      bool
	// fragment is what a default or a set writes, and written is the same with some part of it computed.
	fragment, written *jsontree.Node
	remove            fieldpath.Path
}

// spec returns the rule's spec as YAML on one line.
func (m mutation) spec(k *kind) string {
	steps := make([]string, len(m.steps))
	for i, s := range m.steps {
		steps[i] = s.String()
	}
	return fmt.Sprintf("{match: {kinds: [%s]}, steps: [%s]}", k.Kind, strings.Join(steps, ", "))
}

func (s step) String() string {
	fields := []string{"target: " + string(s.target)}
	if s.containers != nil {
		// A struct of lists of strings always encodes.
		filter, _ := json.Marshal(v1alpha1.ContainerFilter{Types: s.containers.Types, Names: s.containers.Names})
		fields = append(fields, "containers: "+string(filter))
	}
	if s.each != nil {
		fields = append(fields, fmt.Sprintf("each: %q", s.each))
	}
	if s.first {
		fields = append(fields, "position: First")
	}
	if s.action == actionRemove {
		fields = append(fields, fmt.Sprintf("remove: [%q]", s.remove))
	} else {
		fields = append(fields, fmt.Sprintf("%s: %s", s.action, s.written.JSON()))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// load puts the rule through the checks at load. One that this cluster cannot run counts as refused.
func (m mutation) load(k *kind, catalog *kubeschema.Catalog) (*rule.Rule, error) {
	text := fmt.Sprintf("apiVersion: %s\nkind: Mutation\nmetadata: {name: %s}\nspec: %s", v1alpha1.GroupVersion, m.name, m.spec(k))
	definitions, err := rule.Read("rule.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	compiled, err := rule.Compile(definitions[0], catalog)
	if err == nil && compiled.Unsupported != nil {
		return nil, compiled.Unsupported
	}
	return compiled, err
}
