package kubeschema

import "fmt"

// OldestKnownMinor is the oldest release of Kubernetes that CheckRelease can describe.
const OldestKnownMinor = 34

// CheckRelease refuses a field of a Struct, or the text of a scalar, that
// Kubernetes 1.<minor> with its default feature gates cannot store.
func (t *Type) CheckRelease(name string, minor int) error {
	if t.Model == nil {
		return nil
	}
	for _, gated := range gatedFields[modelName(t.Model)] {
		if gated.field == name && gated.values == nil {
			return UnavailableError(fmt.Sprintf("this needs the feature gate %s, which may be off in Kubernetes 1.%d", gated.gate, minor))
		}
	}
	return nil
}
