package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// stdinPath stands for standard input, which messages call stdinName.
const stdinPath, stdinName = "-", "<stdin>"

// readManifests is readFiles, and last of all standard input if it is among the paths.
func readManifests(ctx context.Context, stdin io.Reader, paths ...string) ([]*yamledit.File, error) {
	files, err := readFiles(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })...)
	if err != nil || !slices.Contains(paths, stdinPath) {
		return files, err
	}
	file, err := readStdin(ctx, stdin)
	return append(files, file), err
}

// readFiles reads files, and those in directories.
func readFiles(paths ...string) ([]*yamledit.File, error) {
	names, err := textfile.Find(paths...)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 && len(paths) > 0 {
		return nil, fmt.Errorf("%s: there is no .yaml, .yml or .json file here", strings.Join(paths, ", "))
	}
	files := make([]*yamledit.File, len(names))
	for i, name := range names {
		if files[i], err = readFile(name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readFile(path string) (*yamledit.File, error) {
	data, err := textfile.Read(path)
	return &yamledit.File{Name: path, Data: data}, err
}

// readStdin gives up when ctx ends, so that Ctrl-C works while nothing is being sent.
func readStdin(ctx context.Context, stdin io.Reader) (*yamledit.File, error) {
	file, done := &yamledit.File{Name: stdinName}, make(chan error, 1)
	go func() {
		var err error
		file.Data, err = textfile.ReadAll(stdinName, stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return file, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// writeReadWarnings tells of what was read as kubectl reads it, but may be a slip.
func writeReadWarnings(notes io.Writer, document yamlread.Document) {
	for _, warning := range document.Warnings {
		fmt.Fprintf(notes, "%s:%d: warning: %s\n", warning.File, warning.Line, warning.Cause)
	}
}

// objectsIn yields the objects of files, with Lists unwrapped. It ends at the first error.
func objectsIn(notes io.Writer, files ...*yamledit.File) iter.Seq2[yamlread.Document, error] {
	return func(yield func(yamlread.Document, error) bool) {
		for _, file := range files {
			for document, err := range yamlread.Manifests(file.Name, file.Data) {
				if err != nil {
					yield(document, err)
					return
				}
				writeReadWarnings(notes, document)
				for _, object := range yamlread.Objects(document) {
					if !yield(object, nil) {
						return
					}
				}
			}
		}
	}
}

// readPatch reads the value of --patch.
func readPatch(ctx context.Context, stdin io.Reader, flag string) (yamlread.Document, error) {
	if text := strings.TrimSpace(flag); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return yamlread.ReadOneStrict("--patch", []byte(flag))
	}
	file, err := readFileOrStdin(ctx, stdin, flag)
	if err != nil {
		return yamlread.Document{}, err
	}
	return yamlread.ReadOneStrict(file.Name, file.Data)
}

func readFileOrStdin(ctx context.Context, stdin io.Reader, path string) (*yamledit.File, error) {
	if path == stdinPath {
		return readStdin(ctx, stdin)
	}
	return readFile(path)
}
