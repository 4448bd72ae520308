package repair

import (
	"errors"
	"fmt"
	"sort"

	v5 "github.com/evanphx/json-patch/v5"
	v4 "gopkg.in/evanphx/json-patch.v4"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// replay checks that patch turns object into want under both versions of
// evanphx/json-patch: v4, which the API server uses, and the stricter v5.
func replay(object *jsontree.Node, patch []byte, want *jsontree.Node) error {
	results, err := applyBoth(object, patch)
	if err != nil {
		return err
	}
	for _, result := range results {
		if !jsontree.Equal(result, want) {
			return errors.New("it gives another object than the one intended")
		}
	}
	return nil
}

// applier applies a JSON Patch to an object.
type applier func(object, patch []byte) ([]byte, error)

func applyBoth(object *jsontree.Node, patch []byte) (results []*jsontree.Node, err error) {
	// Both versions panic on a test of a list with a null in it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panics: %v", cause)
		}
	}()
	for _, apply := range []applier{applyV4, applyV5} {
		text, err := apply(compact(object), patch)
		if err != nil {
			return nil, err
		}
		result, err := jsontree.Parse(text)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func applyV4(object, patch []byte) ([]byte, error) {
	decoded, err := v4.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return decoded.Apply(object)
}

func applyV5(object, patch []byte) ([]byte, error) {
	decoded, err := v5.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return decoded.Apply(object)
}

// blameReplay names the first operation that an applier refuses.
func (m *mender) blameReplay(object *jsontree.Node, cause error) error {
	cause = fmt.Errorf("the JSON Patch library that Kubernetes uses cannot apply this: %w", cause)
	first := sort.Search(len(m.output), func(i int) bool {
		_, err := applyBoth(object, encode(m.output[:i+1]))
		return err != nil
	})
	if first == len(m.output) {
		return fmt.Errorf("%s: %w", m.source.File, cause)
	}
	return m.blame(m.origins[first], cause)
}
