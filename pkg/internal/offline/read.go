package offline

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// stdinName is what messages call standard input.
const stdinName = "<stdin>"

// ReadManifests reads files and those in directories, and last of all standard input if it is among the paths.
func ReadManifests(ctx context.Context, stdin io.Reader, paths ...string) ([]*yamledit.File, error) {
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == StdinPath })
	files, err := readFiles(onDisk)
	if err != nil {
		return nil, err
	}
	if slices.Contains(paths, StdinPath) {
		file, err := readStdin(ctx, stdin)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// ReadFileOrStdin is ReadFile for a path that may be StdinPath.
func ReadFileOrStdin(ctx context.Context, stdin io.Reader, path string) (*yamledit.File, error) {
	if path == StdinPath {
		return readStdin(ctx, stdin)
	}
	return ReadFile(path)
}

// ReadFile reads one file, without parsing it.
func ReadFile(path string) (*yamledit.File, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return &yamledit.File{Name: path, Data: data}, nil
}

func readFiles(paths []string) ([]*yamledit.File, error) {
	names, err := textfile.FindSome(paths...)
	if err != nil {
		return nil, err
	}
	files := make([]*yamledit.File, len(names))
	for i, name := range names {
		files[i], err = ReadFile(name)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// readStdin gives up when ctx ends, so that Ctrl-C works while nothing is being sent.
func readStdin(ctx context.Context, stdin io.Reader) (*yamledit.File, error) {
	file := &yamledit.File{Name: stdinName}
	done := make(chan error, 1)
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

// objectsIn yields the objects of files, with Lists unwrapped, and ends at the
// first error. It shows each document to onDocument before it yields its objects.
func objectsIn(files []*yamledit.File, onDocument func(yamlread.Document)) iter.Seq2[yamlread.Document, error] {
	return func(yield func(yamlread.Document, error) bool) {
		for _, file := range files {
			for document, err := range yamlread.PagedManifests(file.Name, file.Data, pageSize) {
				if err != nil {
					yield(yamlread.Document{}, err)
					return
				}
				onDocument(document.First)
				for object := range document.Objects() {
					if !yield(object, nil) {
						return
					}
				}
			}
		}
	}
}
