package yamledit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
)

const contextLines = 3

// diffLine is a line that stays (' '), goes ('-') or comes ('+').
type diffLine struct {
	mark byte
	text string
}

func (l diffLine) changes() bool { return l.mark != ' ' }

// Diff returns the changes as a unified diff, which is empty if there are none.
// The library's own printer takes quadratic time, and misnumbers hunks.
func (f *File) Diff() string {
	if !f.Changed() {
		return ""
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %[1]s\n", f.Name)
	lines := f.diffLines()
	// oldAt and newAt count the lines of each text that come before lines.
	var oldAt, newAt int
	for {
		first := slices.IndexFunc(lines, diffLine.changes)
		if first < 0 {
			return diff.String()
		}
		// Changes share a hunk if their lines of context would touch.
		last := first
		for i := first; i < len(lines) && i <= last+1+2*contextLines; i++ {
			if lines[i].changes() {
				last = i
			}
		}
		start := max(first-contextLines, 0)
		end := min(last+1+contextLines, len(lines))
		oldAt, newAt = writeHunk(&diff, lines[start:end], oldAt+start, newAt+start)
		lines = lines[end:]
	}
}

// diffLines compares the texts piece by piece, cut at the line of each splice,
// because the algorithm gives up on a text with many differences.
func (f *File) diffLines() (lines []diffLine) {
	add := func(mark byte, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, diffLine{mark, line})
		}
	}
	compare := func(before, after string) {
		done := 0
		for _, edit := range udiff.Lines(before, after) {
			add(' ', before[done:edit.Start])
			add('-', before[edit.Start:edit.End])
			add('+', edit.New)
			done = edit.End
		}
		add(' ', before[done:])
	}
	before := string(charset.Decode(f.Data))
	after := string(f.text())
	// The piece in hand begins at start in before, and at newStart in after.
	var start, newStart int
	// The splices so far end at end in before, and have made the text longer by growth.
	var end, growth int
	for _, splice := range f.splices {
		if i := strings.LastIndexByte(before[end:splice.Start], '\n'); i >= 0 {
			cut := end + i + 1
			compare(before[start:cut], after[newStart:cut+growth])
			start = cut
			newStart = cut + growth
		}
		end = splice.End
		growth += len(splice.New) - (splice.End - splice.Start)
	}
	compare(before[start:], after[newStart:])
	return lines
}

// writeHunk takes how many old and new lines come before the hunk, and returns them with its own.
func writeHunk(diff *strings.Builder, lines []diffLine, oldAt, newAt int) (oldEnd, newEnd int) {
	putRemovedFirst(lines)
	var oldCount, newCount int
	for _, line := range lines {
		if line.mark != '+' {
			oldCount++
		}
		if line.mark != '-' {
			newCount++
		}
	}
	// An empty range is known by the line before it.
	fmt.Fprintf(diff, "@@ -%d,%d +%d,%d @@\n", oldAt+min(oldCount, 1), oldCount, newAt+min(newCount, 1), newCount)
	for _, line := range lines {
		diff.WriteByte(line.mark)
		diff.WriteString(line.text)
		if !strings.HasSuffix(line.text, "\n") {
			diff.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return oldAt + oldCount, newAt + newCount
}

// putRemovedFirst reorders each run of changed lines, so that what goes is shown above what comes.
func putRemovedFirst(lines []diffLine) {
	runStart := 0
	for i, line := range lines {
		if !line.changes() {
			runStart = i + 1
			continue
		}
		endsRun := i+1 == len(lines) || !lines[i+1].changes()
		if endsRun {
			// In ASCII, '-' comes after '+', so the order is a descending one.
			slices.SortStableFunc(lines[runStart:i+1], func(a, b diffLine) int { return cmp.Compare(b.mark, a.mark) })
		}
	}
}
