// Package ruletest makes rule sets for tests.
package ruletest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Compile returns rules named a, b and so on. Each spec is the inside of a map in flow style.
func Compile(t *testing.T, specs ...string) *rule.Set {
	t.Helper()
	var text strings.Builder
	for i, spec := range specs {
		fmt.Fprintf(&text, "---\n{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: %c}, spec: {%s}}\n", 'a'+i, spec)
	}
	definitions, err := rule.Read("rules.yaml", []byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	set, err := rule.CompileAll(definitions, kubeschema.NewCatalog())
	if err != nil {
		t.Fatal(err)
	}
	return set
}
