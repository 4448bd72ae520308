//go:build !unit

package kubeschema_test

import (
	"fmt"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A cluster with the default gates is the judge in both directions: CheckRelease
// must refuse what that cluster lacks, and nothing else.
func TestCheckReleaseAgreesWithTheAPIServer(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{Kubernetes: testenv.NewestKubernetes})
	restClient, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(cluster.Config))
	testenv.Must(t, err)
	server, err := discovery.NewReader(restClient).Read(t.Context(), kubeschema.BuiltinKinds())
	testenv.Must(t, err)

	comparison := releaseComparison{t: t, minor: server.Minor, seen: sets.New[*kubeschema.Type]()}
	catalog := kubeschema.NewClusterCatalog(server)
	for _, gk := range kubeschema.BuiltinKinds() {
		for _, version := range catalog.Kind(gk).Versions {
			// A version that the cluster does not serve keeps the built-in type.
			if version.Type != kubeschema.FromGo(version.Go) {
				comparison.compare(gk.Kind, version.Type)
			}
		}
	}
	t.Logf("compared %d fields and values, of which the API server lacks %d", comparison.compared, comparison.lacking)
	if comparison.compared < 1000 || comparison.lacking < 10 {
		t.Error("too little was compared")
	}
}

// unpublishedValue belongs to an enum whose values the API server's OpenAPI does not
// list, so only a write can show whether the cluster has it.
const unpublishedValue = string(corev1.ContainerRestartRuleActionRestartAllContainers)

func TestCheckReleaseAgreesOnAnUnpublishedValue(t *testing.T) {
	// With its default gates, the API server would drop the whole rule without looking at its action.
	cluster := testenv.StartCluster(t, testenv.Options{
		Kubernetes: testenv.NewestKubernetes, APIServerFlags: map[string]string{"feature-gates": "ContainerRestartRules=true"},
	})
	actionType := kubeschema.FromGo(reflect.TypeFor[corev1.ContainerRestartRule]()).Child("action")
	for _, action := range []string{string(corev1.ContainerRestartRuleActionRestart), unpublishedValue} {
		pod := testenv.Object(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default},
			spec: {containers: [{name: app, image: app, restartPolicy: Never,
				restartPolicyRules: [{action: %s, exitCodes: {operator: In, values: [1]}}]}]}}`, action))
		err := cluster.Client.Create(t.Context(), pod, client.DryRunAll)
		if !apierrors.IsInvalid(err) {
			testenv.Must(t, err)
		}
		if refusal := actionType.CheckRelease(action, int(cluster.Minor)); (err == nil) != (refusal == nil) {
			t.Errorf("%s:\nthe API server: %v\nCheckRelease:   %v", action, err, refusal)
		}
	}
}

type releaseComparison struct {
	t     *testing.T
	minor int
	seen  sets.Set[*kubeschema.Type]

	compared, lacking int
}

// compare goes through a type and those below it. It does not enter a field that
// the cluster lacks, since the cluster says nothing about what is in one.
func (c *releaseComparison) compare(path string, at *kubeschema.Type) {
	if c.seen.Has(at) {
		return
	}
	c.seen.Insert(at)
	if at.Elem != nil {
		c.compare(path+"[]", at.Elem)
	}
	names := sets.KeySet(at.Fields).Union(sets.KeySet(at.Unavailable)).Insert(at.Enum...).Insert(at.NamesWithPrerequisites()...)
	names.Delete(unpublishedValue)
	for _, name := range sets.List(names) {
		lacks := at.CheckAvailable(name)
		refusal := at.CheckRelease(name, c.minor)
		c.compared++
		if lacks != nil {
			c.lacking++
		}
		if (lacks == nil) != (refusal == nil) {
			c.t.Errorf("%s, %q:\nthe API server: %v\nCheckRelease:   %v", path, name, lacks, refusal)
		}
		if lacks == nil && at.Fields[name] != nil {
			c.compare(path+"."+name, at.Child(name))
		}
	}
}
