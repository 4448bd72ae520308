package jsontree

import "testing"

func TestLargerThanAgreesWithTheText(t *testing.T) {
	parsed, err := Parse([]byte(`{"a": [1, 2], "b": {"c": "d"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range []*Node{
		nil, NewString("a"), NewArray(), NewObject(), parsed,
		parsed.Put([]string{"b", "e"}, NewArray(NewInt(10), NewObject(), parsed)),
	} {
		if size := len(node.JSON()); node.LargerThan(size) || !node.LargerThan(size-1) {
			t.Errorf("%s is not taken to have %d bytes", node.JSON(), size)
		}
	}
}
