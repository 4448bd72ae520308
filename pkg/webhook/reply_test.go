package webhook

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/admission"
)

func TestWarningsSurviveTheAPIServer(t *testing.T) {
	var many []string
	for i := range 100 {
		many = append(many, strconv.Itoa(i)+strings.Repeat("é", 300))
	}
	tests := map[string]struct {
		warnings []string
		last     string
	}{
		"control characters": {[]string{"a\nb\tc\u0085d\xff"}, "a b c d\ufffd"},
		"long, but it fits":  {[]string{strings.Repeat("é", 4096)}, strings.Repeat("é", 4096)},
		"too long":           {[]string{strings.Repeat("é", 4097)}, strings.Repeat("é", 255) + "…"},
		"too many":           {many, "kubegraft left out 85 of 100 warnings"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := fitWarnings(test.warnings)
			for _, warning := range got {
				if _, err := utilnet.NewWarningHeader(299, "", warning); err != nil {
					t.Errorf("%q: %v", warning, err)
				}
			}
			if total := utf8.RuneCountInString(strings.Join(got, "")); total > 4096 {
				t.Errorf("%d runes in all", total)
			}
			if last := got[len(got)-1]; last != test.last {
				t.Errorf("the last warning is %q, want %q", last, test.last)
			}
		})
	}
}

func TestAuditAnnotationsSurviveASecondRound(t *testing.T) {
	long := strings.Repeat("long.", 40)
	attributes := admission.NewAttributesRecord(
		nil, nil, schema.GroupVersionKind{}, "", "", schema.GroupVersionResource{}, "", admission.Create, nil, false, nil)
	for _, round := range [][]string{{"a", long + "x"}, {"a", "b", long + "x", long + "y"}} {
		annotations := auditAnnotations(round)
		if diff := cmp.Diff(round, slices.Sorted(maps.Values(annotations))); diff != "" {
			t.Error(diff)
		}
		for key, value := range annotations {
			if err := attributes.AddAnnotation("mutate.kubegraft.io/"+key, value); err != nil {
				t.Error(err)
			}
		}
	}
}
