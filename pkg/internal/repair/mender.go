package repair

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// mender works through a patch, and applies each operation once it is mended so
// that the next one is judged against the object that it will really meet.
type mender struct {
	source yamlread.Document
	input  []*jsontree.Node
	root   hint
	// object is as the operations of output leave it.
	object *jsontree.Node
	// index is the operation of input in hand.
	index int
	// noted is set once that operation has a note.
	noted bool
	// copiedBytes is how much the copy operations so far have copied.
	copiedBytes int

	output []operation
	// origins has the index in input of each operation of output.
	origins []int
	// afterParent is set while the last of output creates a parent that the patch did not ask for.
	afterParent bool
	notes       []string
	// mended is set once any operation has needed a mend.
	mended bool
}

// written returns an operation as its author wrote it.
func (m *mender) written(index int) operation { return operation{m.input[index]} }

// emit adds an operation to the output. object is what it leaves.
func (m *mender) emit(o operation, object *jsontree.Node) {
	m.output = append(m.output, o)
	m.origins = append(m.origins, m.index)
	m.object = object
	m.afterParent = false
}

// explain records a mend.
func (m *mender) explain(format string, args ...any) {
	m.mended = true
	m.note("mended", format, args...)
}

func (m *mender) note(kind, format string, args ...any) {
	if !m.noted {
		m.notes = append(m.notes, m.written(m.index).label(m.index)+":")
		m.noted = true
	}
	m.notes = append(m.notes, "  "+kind+": "+printable(fmt.Sprintf(format, args...)))
}

func (m *mender) blame(index int, err error) error {
	line := m.source.LineOf(jsontree.Pointer{strconv.Itoa(index)})
	return fmt.Errorf("%s:%d: %s: %w", m.source.File, line, m.written(index).label(index), err)
}

// printable keeps a key with a line break or an escape sequence from garbling a message.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// show names a place in a message.
func show(path jsontree.Pointer) string {
	if len(path) == 0 {
		return "the object"
	}
	return printable(path.String())
}

func compact(value *jsontree.Node) []byte {
	var text bytes.Buffer
	_ = json.Compact(&text, value.JSON()) // A tree holds only valid JSON.
	return text.Bytes()
}
