package jsontree

import "testing"

func TestSizeAgreesWithTheText(t *testing.T) {
	parsed, err := Parse([]byte(`{"a": [1, 2], "b": {"c": "d"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range []*Node{
		nil, NewString("a"), NewArray(), NewObject(), parsed,
		parsed.Put([]string{"b", "e"}, NewArray(NewInt(10), NewObject(), parsed)),
	} {
		if size := len(node.JSON()); node.SizeUpTo(1000) != size || node.SizeUpTo(size/2) != size/2 {
			t.Errorf("%s is not taken to have %d bytes", node.JSON(), size)
		}
	}
}
