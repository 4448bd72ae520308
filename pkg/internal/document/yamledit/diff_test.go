package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// applyDiff is a patch program that lets no line number be wrong.
func applyDiff(t fataler, text, diff string) string {
	t.Helper()
	old := slices.Collect(strings.Lines(text))
	var patched []string
	done := 0
	diff = strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", "\x00\n")
	for _, hunk := range strings.Split(diff, "\n@@ ")[1:] {
		header, body, _ := strings.Cut(hunk, "\n")
		var oldAt, oldCount, newAt, newCount int
		must(fmt.Sscanf(header, "-%d,%d +%d,%d @@", &oldAt, &oldCount, &newAt, &newCount))(t)
		var gone, come []string
		for line := range strings.SplitSeq(strings.TrimSuffix(body, "\n"), "\n") {
			content := strings.TrimSuffix(line[1:]+"\n", "\x00\n")
			if line[0] != '+' {
				gone = append(gone, content)
			}
			if line[0] != '-' {
				come = append(come, content)
			}
		}
		patched, done = append(patched, old[done:oldAt-1]...), oldAt-1+oldCount
		if !slices.Equal(gone, old[oldAt-1:done]) || len(patched) != newAt-1 || len(come) != newCount {
			t.Fatal("hunk ", header, " does not fit:\n", diff)
		}
		patched = append(patched, come...)
	}
	return strings.Join(append(patched, old[done:]...), "")
}

func TestDiff(t *testing.T) {
	const gap = "# 1\n# 2\n# 3\n# 4\n# 5\n# 6\n# 7\n"
	file, _ := editFirst(t, "a: 1\nb: 1\nc: 1\nd: 1\n"+gap+"e: 1", "replace /a 2\nreplace /b 2\nremove /d\nadd /f 2")
	want := `--- f
+++ f
@@ -1,7 +1,6 @@
-a: 1
-b: 1
+a: 2
+b: 2
 c: 1
-d: 1
 # 1
 # 2
 # 3
@@ -9,4 +8,5 @@
 # 5
 # 6
 # 7
-e: 1
\ No newline at end of file
+e: 1
+f: 2
\ No newline at end of file
`
	if diff := cmp.Diff(want, file.Diff()); diff != "" {
		t.Error(diff)
	}
}

func TestDiffOfALongListIsExact(t *testing.T) {
	var patch strings.Builder
	for i := range 500 {
		fmt.Fprintf(&patch, "add /%d/c 3\n", i)
	}
	file, _ := editFirst(t, strings.Repeat("- a: 1\n  b: 2\n", 500), patch.String())
	diff := file.Diff()
	if added, removed := strings.Count(diff, "\n+  c: 3"), strings.Count(diff, "\n-"); added != 500 || removed != 0 {
		t.Errorf("got %d lines added and %d removed, want 500 and 0", added, removed)
	}
}
