package importing_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// importPolicy returns the rules that import prints for a policy, or else its refusal.
// It fails the test if the rules do not lint clean.
func importPolicy(t *testing.T, policy string, flags ...string) (rules, refusal string) {
	t.Helper()
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "policy.yaml"), policy)
	imported := runIn(t, dir, testenv.Binary(t), append([]string{"import", "-f", "policy.yaml"}, flags...)...)
	if imported.status == 1 {
		return "", imported.stderr
	}
	if imported.status != 0 {
		t.Fatalf("import ended with status %d:\n%s", imported.status, imported.stderr)
	}
	// With --templates, the user asks for the very rules that lint warns of.
	mayWarn := slices.Contains(flags, "--templates")
	testenv.WriteFile(t, filepath.Join(dir, "rules.yaml"), imported.stdout)
	linted := runIn(t, dir, testenv.Binary(t), "lint", "rules.yaml")
	if linted.status > 1 || linted.status == 1 && !mayWarn {
		t.Errorf("the rules do not lint clean:\n%s%s\n%s", linted.stdout, linted.stderr, imported.stdout)
	}
	return imported.stdout, ""
}

var ruleFailure = regexp.MustCompile(`(?m)^objects\.yaml:(\d+): .*?(rule "[^"]*" failed: .*)$`)

// applyRules returns what apply makes of each object. If a rule fails, the result has the edits of the others.
func applyRules(t *testing.T, rules string, in inputs, flags ...string) []result {
	t.Helper()
	dir := t.TempDir()
	// One denial would keep apply from printing the other objects, so it is read as a failure.
	testenv.WriteFile(t, filepath.Join(dir, "rules.yaml"), strings.ReplaceAll(rules, "\n  onError: Deny\n", "\n"))
	writeObjects(t, dir, "objects.yaml", in.objects...)
	args := []string{"apply", "--rules=rules.yaml", "-f=objects.yaml", "-o=json", "--warn-on-failure"}
	if len(in.namespaces) > 0 {
		writeObjects(t, dir, "namespaces.yaml", in.namespaces...)
		args = append(args, "--namespace-file=namespaces.yaml")
	}
	if len(in.stored) > 0 {
		writeObjects(t, dir, "stored.yaml", in.stored...)
		args = append(args, "--objects=stored.yaml")
	}
	if in.user != "" {
		args = append(args, "--as="+in.user)
	}
	for _, group := range in.groups {
		args = append(args, "--as-group="+group)
	}
	if in.update {
		args = append(args, "--old=objects.yaml")
	}
	applied := runIn(t, dir, testenv.Binary(t), append(args, flags...)...)
	if applied.status != 0 {
		t.Fatalf("apply ended with status %d:\n%s\n%s", applied.status, applied.stderr, rules)
	}
	var results []result
	for _, o := range parseObjects(t, applied.stdout) {
		results = append(results, result{object: o})
	}
	if len(results) != len(in.objects) {
		t.Fatalf("apply printed %d objects for %d", len(results), len(in.objects))
	}
	for _, match := range ruleFailure.FindAllStringSubmatch(applied.stderr, -1) {
		line, err := strconv.Atoi(match[1])
		testenv.Must(t, err)
		results[(line-1)/2].failure = match[2]
	}
	return results
}
