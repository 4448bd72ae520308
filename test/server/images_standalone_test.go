package server

import (
	"path/filepath"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestAServerWithoutAClusterAsksRegistries(t *testing.T) {
	registry := testregistry.Start(t, testregistry.Options{Username: "user", Password: registryPassword})
	registry.Push("web:1", testregistry.Image{Labels: map[string]string{"team": "shop"}})
	rule, err := mutation(t, "team", `{match: {kinds: [ConfigMap]},
steps: [{set: {metadata: {annotations: {team: {$cel: "images.labels(object.data.image).team"}}}}}]}`).MarshalJSON()
	testenv.Must(t, err)
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "rule.json"), string(rule))

	object := configMap(cluster.Namespace(t, nil), nil)
	object.Data = map[string]string{"image": registry.Host + "/web:1"}
	served := testenv.Serve(t, append(registry.Flags(t), "--rules", file)...)
	cluster.Register(t, served.Endpoint, testenv.InNamespace(object.Namespace))
	awaitAdmitted(t, object, "team", "shop")
}
