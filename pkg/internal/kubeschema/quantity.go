package kubeschema

import (
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// hugeExponent finds quantities that would take minutes to round.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

// ParseQuantity returns the quantity that a scalar spells, and whether it is one.
func ParseQuantity(value *jsontree.Node) (resource.Quantity, bool) {
	text := value.Text()
	if len(text) > 64 || hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}
