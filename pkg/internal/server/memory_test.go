package server

import (
	"testing"
)

func TestGCPercent(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 200, 3: 200, 5: 160, 8: 100, 11: 75, 400: 75} {
		if got := gcPercent(liveMiB << 20); got != want {
			t.Errorf("with %d MiB live, got %d percent, want %d", liveMiB, got, want)
		}
	}
}
