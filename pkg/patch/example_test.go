package patch_test

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/patch"
)

// The same call is right whether or not the pod has a dnsConfig.
func ExampleBuilder_Append() {
	for _, pod := range []string{
		`{"spec":{}}`,
		`{"spec":{"dnsConfig":{"searches":["corp.example"]}}}`,
		`{"spec":{"dnsConfig":{"options":[{"name":"ndots","value":"2"}]}}}`,
	} {
		b := patch.New([]byte(pod))
		b.Append(patch.Field("spec", "dnsConfig", "options"), map[string]string{"name": "single-request-reopen"})
		operations, err := b.Patch()
		if err != nil {
			panic(err)
		}
		fmt.Println(string(operations))
	}
	// Output:
	// [{"op":"add","path":"/spec/dnsConfig","value":{"options":[{"name":"single-request-reopen"}]}}]
	// [{"op":"add","path":"/spec/dnsConfig/options","value":[{"name":"single-request-reopen"}]}]
	// [{"op":"add","path":"/spec/dnsConfig/options/1","value":{"name":"single-request-reopen"}}]
}

// The container keeps the preStop hook that it had.
func ExampleBuilder_Default() {
	b := patch.New([]byte(`{"spec":{"containers":[{"lifecycle":{"preStop":{"sleep":{"seconds":5}}}}]}}`))
	container := patch.Field("spec", "containers").Index(0)
	b.Default(container.Field("lifecycle", "postStart", "exec", "command"), []string{"/bin/warm"})
	operations, err := b.Patch()
	if err != nil {
		panic(err)
	}
	fmt.Println(string(operations))
	// Output:
	// [{"op":"add","path":"/spec/containers/0/lifecycle/postStart","value":{"exec":{"command":["/bin/warm"]}}}]
}

func ExampleBuilder_Set() {
	b := patch.New([]byte(`{"metadata":{"annotations":{"team":"web"}}}`))
	b.Set(patch.Field("metadata", "annotations", "autoscaling.knative.dev/min-scale"), "1")
	operations, err := b.Patch()
	if err != nil {
		panic(err)
	}
	fmt.Println(string(operations))
	// Output:
	// [{"op":"add","path":"/metadata/annotations/autoscaling.knative.dev~1min-scale","value":"1"}]
}
