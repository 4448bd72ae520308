package registry

import (
	"bytes"
	"fmt"
	"os"
	"sync"

	"github.com/go-logr/logr"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
)

// reloadedFile is the value of a small file. It is read again for each use, which costs
// little beside the call to a registry that follows. A bad edit keeps the last good value.
type reloadedFile[T any] struct {
	// path is empty if there is nothing to read again.
	path  string
	parse func([]byte) (T, error)
	log   logr.Logger

	mutex sync.Mutex
	// text is what was last read, good or bad, so that each change is logged once.
	text  []byte
	value T
}

// openFile gives the value absent for ever if path is empty.
func openFile[T any](path string, absent T, parse func([]byte) (T, error), log logr.Logger) (*reloadedFile[T], error) {
	if path == "" {
		return &reloadedFile[T]{value: absent}, nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	value, err := parse(charset.Decode(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// A pipe can be read only once.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return &reloadedFile[T]{value: value}, nil
	}
	return &reloadedFile[T]{path: path, parse: parse, log: log, text: text, value: value}, nil
}

func (f *reloadedFile[T]) current() T {
	if f.path == "" {
		return f.value
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	text, err := textfile.Read(f.path)
	if bytes.Equal(text, f.text) {
		return f.value
	}
	f.text = text
	var value T
	if err == nil {
		value, err = f.parse(charset.Decode(text))
	}
	if err != nil {
		f.log.Error(err, "Kept the last good version of a file", "file", f.path)
		return f.value
	}
	f.log.Info("Reloaded a file", "file", f.path)
	f.value = value
	return value
}
