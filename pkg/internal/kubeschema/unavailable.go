package kubeschema

import "maps"

// UnavailableError says that the cluster in use cannot store something that another cluster could.
type UnavailableError string

func (reason UnavailableError) Error() string { return string(reason) }

// CheckAvailable refuses a field of a Struct, or the text of a scalar, that the cluster cannot store.
func (t *Type) CheckAvailable(name string) error {
	if reason, unavailable := t.Unavailable[name]; unavailable {
		return UnavailableError(reason)
	}
	return nil
}

// markUnavailable records why the cluster cannot store a field or a value, in a type
// that is still being built. An earlier reason is kept. The map is copied, since the
// type may share it with the one that it was cloned from.
func (t *Type) markUnavailable(name, reason string) {
	marks := map[string]string{name: reason}
	maps.Copy(marks, t.Unavailable)
	t.Unavailable = marks
}
