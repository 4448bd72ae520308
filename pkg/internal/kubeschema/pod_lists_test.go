package kubeschema

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func TestHowAnItemWithATemplateIsNamed(t *testing.T) {
	for _, test := range []struct{ list, item, want string }{
		{"replicatedJobs", `{"name": "a", "jobName": "b"}`, "[name=a]"},
		{"replicatedJobs", `{"name": "", "jobName": "b"}`, "[jobName=b]"},
		{"workerGroupSpecs", `{"groupName": "a", "priorityClassName": "b"}`, "[groupName=a]"},
		{"workerGroupSpecs", `{"groupName": "a", "workerGroupName": "b"}`, "[workerGroupName=b]"},
		{"templates", `{"metadata": {"name": "a"}}`, "[metadata.name=a]"},
		{"roles", `{"priorityClassName": "a", "name": {"first": "b"}}`, "[*]"},
		{"s", `{"Name": "a"}`, "[*]"},
		{"", `[]`, "[*]"},
	} {
		item, err := jsontree.Parse([]byte(test.item))
		if err != nil {
			t.Fatal(err)
		}
		list := &Type{Shape: List, Identity: inferredIdentity(test.list)}
		if got := list.ItemSegment(item).String(); got != test.want {
			t.Errorf("%s in %s is %s, want %s", test.item, test.list, got, test.want)
		}
	}
}
