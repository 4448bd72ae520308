package celenv

import (
	"slices"
	"testing"
)

func TestReadsOfALoopThatHidesAnOuterVariable(t *testing.T) {
	var paths []string
	for _, read := range untyped(t, "object.spec.containers.exists(c, c.env.exists(c, c.name == 'TZ'))").Reads {
		paths = append(paths, read.Path.String())
	}
	if want := []string{"spec.containers[*].env[*].name"}; !slices.Equal(paths, want) {
		t.Errorf("it reads %q, want %q", paths, want)
	}
}
