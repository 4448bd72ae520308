package livecommands

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func labelEverything(t *testing.T, match string) string {
	return ruleFile(t, mutation("team", "{match: {"+match+"}, steps: [{default: {metadata: {labels: {team: shop}}}}]}"))
}

func TestAuditAndPatchFollowAWildcard(t *testing.T) {
	s := newSpace(t, nil)
	for _, object := range []string{
		configMap("a", ""), configMap("b", "team: own"), deployment, ksvc,
		"{apiVersion: v1, kind: Secret, metadata: {name: excluded}}",
		"{apiVersion: v1, kind: Endpoints, metadata: {name: busy}}",
		"{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: named}}",
	} {
		s.create(object)
	}
	rules := labelEverything(t, `kinds: ["*", Lease, ConfigMap], excludeKinds: [Secret]`)
	stale := func(kind, name string) string { return kind + " " + s.namespace + "/" + name + " update" }

	got := s.run("audit", "--rules", rules, "-o", "json").expect(t, 1)
	expectStale(t, got, stale("ConfigMap", "a"), stale("Deployment", "web"), stale("Service", "hello"), stale("Lease", "named"))
	if got.notes != "5 checked, 4 stale\n" {
		t.Errorf("the notes are %q", got.notes)
	}
	for _, object := range []string{"cm/a", "deploy/web", "services.serving.knative.dev/hello", "lease/named"} {
		s.run("patch", object, "--rules", rules).expect(t, 0, "patched")
	}
	s.run("patch", "secret/excluded", "--rules", rules).expect(t, 0, "the kind is in match.excludeKinds")
	s.run("audit", "--rules", rules).expect(t, 0, "5 checked, 0 stale")
}

func TestAuditOfAWildcardInTheWholeCluster(t *testing.T) {
	s := newSpace(t, nil)
	s.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: ` + s.namespace + `}}`)
	s.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ` + s.namespace + `}}`)
	audit := func(match string) outcome {
		rules := labelEverything(t, `kinds: ["*"], names: [`+s.namespace+`]`+match)
		return run(t, "", "audit", "--kubeconfig", cluster.Kubeconfig, "--rules", rules, "-o", "json").expect(t, 1)
	}
	role, namespace := "Role "+s.namespace+"/"+s.namespace+" update", "Namespace /"+s.namespace+" update"
	expectStale(t, audit(""), role, namespace, "ClusterRole /"+s.namespace+" update")
	expectStale(t, audit(`, namespaces: ["*"]`), role, namespace)
}

func TestAuditPassesOverWhatAWildcardFindsForbidden(t *testing.T) {
	s := newSpace(t, nil)
	s.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]}`)
	s.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: User, name: reader}]}`)
	s.create(configMap("a", "team: own"))
	rules := labelEverything(t, `kinds: ["*"]`)

	var got outcome
	testenv.Eventually(t, func() error {
		if got = s.run("audit", "--rules", rules, "--as=reader"); strings.Contains(got.notes, "ConfigMap") {
			return fmt.Errorf("the role is not in force yet: %s", got.notes)
		}
		return nil
	})
	got.expect(t, 0, "kinds that you may not list", "Secret", "serving.knative.dev/Service", "1 checked, 0 stale")
}

func TestAuditReportsAWildcardsAPIThatIsDown(t *testing.T) {
	s := newSpace(t, nil)
	s.create(configMap("a", "team: own"))
	api := cluster.AddAggregatedAPI(t, "wild.example.com")
	rules := labelEverything(t, "kinds: [core/*, wild.example.com/*]")

	s.run("audit", "--rules", rules).expect(t, 1, "wild.example.com/* was not checked", "1 checked, 0 stale; incomplete")
	s.run("audit", "--rules", labelEverything(t, "kinds: [core/*]")).expect(t, 0, "1 checked, 0 stale")

	// Its Gadgets can be listed but not written, so no rule could ever label them.
	api.Start(t)
	s.run("audit", "--rules", rules).expect(t, 0, "1 checked, 0 stale")
}
