package celenv

import (
	"errors"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func TestCallsWithAnUpfrontCostGiveWhatCELGives(t *testing.T) {
	object := parse(t, `{"list":["a","b"],"text":"a-b-c","dash":"-","number":1}`)
	for _, source := range []string{
		"sets.contains(object.list, ['a'])", "sets.equivalent(object.list, ['b', 'a'])", "sets.intersects(object.list, ['c'])",
		"object.text.indexOf('-')", "object.text.indexOf('-', 2)", "object.text.lastIndexOf(object.dash)",
		"object.list.indexOf('b')", "object.list.lastIndexOf('c')", "['a'].indexOf('a')",
		"object.text.matches('^a')", "object.text.matches(object.dash)", "matches(object.text, object.dash)",
		"object.text.find('[bc]')", "object.text.find(object.dash)", "object.text.findAll(object.dash)", "object.text.findAll(object.dash, 1)",
		"object.list.join()", "object.list.join(object.dash)", "object.text.replace('-', '+')", "object.text.replace('-', '+', 1)",
		"object.number.matches(object.dash)", "object.number.indexOf('a')", "object.text.replace(object.number, 'a')",
		"sets.contains(object.text, object.list)", "object.absent.join()",
	} {
		e := untyped(t, source)
		ours, theirs := evaluatorOf(object), evaluatorOf(object)
		got, gotErr := ours.Value(t.Context(), e, nil)
		want, wantErr := theirs.Value(t.Context(), unaided(t, e), nil)
		if !jsontree.Equal(got, want) || (gotErr == nil) != (wantErr == nil) {
			t.Errorf("%s: got %s, %v; want %s, %v", source, got.JSON(), gotErr, want.JSON(), wantErr)
		}
		if wantErr == nil && ours.Budget.spent != theirs.Budget.spent {
			t.Errorf("%s: cost %d, and %d in CEL", source, ours.Budget.spent, theirs.Budget.spent)
		}
	}
}

// Each of these calls would take minutes or gigabytes if it were made.
func TestCallThatIsOverTheLimitIsNotMade(t *testing.T) {
	object := numbers(t, 200000).With(jsontree.Member{Key: "text", Value: jsontree.NewString(strings.Repeat("a", 300000))})
	for _, source := range []string{
		"sets.contains(object.list, object.list)",
		"sets.equivalent(object.list, object.list)",
		"(object.text + object.text).indexOf(object.text + 'b')",
		"(object.text + object.text).matches(object.text + '[bc]')",
		"object.text.replace('a', object.text).size()",
		"object.text.split('').join(object.text).size()",
	} {
		if _, err := evaluatorOf(object).Value(t.Context(), untyped(t, source), nil); !errors.Is(err, ErrCost) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
