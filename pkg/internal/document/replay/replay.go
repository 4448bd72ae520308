// Package replay proves a JSON Patch before it is sent. It imports nothing that
// builds patches, so that a fault there cannot hide itself here.
package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The ways in which a patch can be wrong. They quote nothing of the object, so
// they are safe to log.
var (
	ErrMalformed   = errors.New("the patch is malformed")
	ErrApply       = errors.New("the patch does not apply")
	ErrWrongResult = errors.New("the patch does not give the intended object")
	ErrWrongType   = errors.New("the patch writes a value of the wrong type")
)

// Patch applies the exact bytes of patch to the whole original. The result must
// be the intended object, and what was written in a region must decode as its type.
func Patch(original, patch, intended []byte, regions ...Region) error {
	operations, err := decodeOperations(patch, regions)
	if err != nil {
		return err
	}
	if len(original) > respellAbove {
		original = respell(original)
		intended = respell(intended)
	}
	// Without escaping, what the patch leaves alone keeps its bytes.
	result, err := operations.ApplyWithOptions(original, &jsonpatch.ApplyOptions{EscapeHTML: false})
	if err != nil {
		return ErrApply
	}
	if !bytes.Equal(result, intended) && !sameValue(result, intended) {
		return ErrWrongResult
	}
	return nil
}

// Types is the part of Patch that needs no object: what was written in a region must decode as its type.
func Types(patch []byte, regions ...Region) error {
	_, err := decodeOperations(patch, regions)
	return err
}

// decodeOperations decodes and checks a patch. It refuses all that jsonpatch.DecodePatch
// does, which would also decode each value into maps, only to throw those away. See BenchmarkDecode.
func decodeOperations(patch []byte, regions []Region) (jsonpatch.Patch, error) {
	var operations jsonpatch.Patch
	if err := jsonv2.Unmarshal(patch, &operations); err != nil {
		return nil, ErrMalformed
	}
	for i, operation := range operations {
		if err := checkOperation(operation, regions); err != nil {
			return nil, fmt.Errorf("%w (operation %d)", err, i)
		}
	}
	return operations, nil
}

// respellAbove is the size from which the applier's memory matters: it copies
// the text several times at each level that a patch descends.
const respellAbove = 1 << 20

// respell returns the same JSON value with the fewest escapes. The API server
// writes <, > and & as six bytes each, which is what makes a review huge.
func respell(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\u00`)) {
		return text
	}
	short, err := jsontext.AppendFormat(nil, text)
	if err != nil {
		return text // It is not valid JSON, and the replay will fail on it.
	}
	return short
}

func sameValue(a, b []byte) bool {
	x, errX := decode(a)
	y, errY := decode(b)
	return errX == nil && errY == nil && reflect.DeepEqual(x, y)
}

func decode(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // A float64 cannot tell large integers apart.
	err = decoder.Decode(&value)
	return value, err
}
