package repair

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// test keeps a test that holds, in a form that the API server agrees with.
func (m *mender) test(o operation, at place) error {
	want := o.Get("value")
	got := at.value()
	if want.IsNull() && got.IsNull() {
		m.testAbsent(o, at)
		return nil
	}
	if got == nil {
		return fmt.Errorf("the test fails: %s", at.absence())
	}
	if !sameValue(want, got) {
		// The test may hold once its value has strings where Kubernetes wants them.
		typed, err := m.typedValue(o, at)
		if err != nil {
			return err
		}
		want = typed
	}
	if !sameValue(want, got) {
		return fmt.Errorf("the test fails: the value is %.100s, not %.100s", compact(got), compact(want))
	}
	if !sameSpelling(want, got) {
		m.explain("the API server compares text, so the value is now spelt as in the object")
		want = got
	}
	m.emit(o.with("value", want), m.object)
	return nil
}

// testAbsent emits a test for null. To the API server that is also a test for absence,
// but only if the parent exists. So if a parent is missing, that is tested instead.
func (m *mender) testAbsent(o operation, at place) {
	first, parentsExist := at.firstGap()
	if !parentsExist {
		m.explain("%s, so that is what is tested", at.absence())
	}
	m.emit(o.at("path", first.path), m.object)
}

// sameValue is equality as RFC 6902 has it, where 1.0 is 1.
func sameValue(a, b *jsontree.Node) bool {
	return equalBy(a, b, func(a, b *jsontree.Node) bool {
		if a.Kind() == jsontree.Number && (!a.IsInteger() || !b.IsInteger()) {
			return canonical(a) == canonical(b)
		}
		return a.Text() == b.Text()
	})
}

// sameSpelling is equality as the API server has it, where ">" is not "\u003e".
func sameSpelling(a, b *jsontree.Node) bool {
	return equalBy(a, b, func(a, b *jsontree.Node) bool { return bytes.Equal(a.JSON(), b.JSON()) })
}

func equalBy(a, b *jsontree.Node, sameScalar func(a, b *jsontree.Node) bool) bool {
	if b == nil || a.Kind() != b.Kind() {
		return false
	}
	if len(a.Members()) != len(b.Members()) || len(a.Items()) != len(b.Items()) {
		return false
	}
	for _, member := range a.Members() {
		if !equalBy(member.Value, b.Get(member.Key), sameScalar) {
			return false
		}
	}
	for i, item := range a.Items() {
		if !equalBy(item, b.Items()[i], sameScalar) {
			return false
		}
	}
	return !a.IsScalar() || sameScalar(a, b)
}

// canonical returns the text of a value as RFC 8785 writes it.
func canonical(value *jsontree.Node) string {
	text := jsontext.Value(value.JSON())
	_ = text.Canonicalize() // A tree holds only valid JSON.
	return string(text)
}
