package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/manifest"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// stdinPath stands for standard input, which messages call stdinName.
const stdinPath, stdinName = "-", "<stdin>"

// readManifests is readFiles, and last of all standard input if it is among the paths.
func readManifests(ctx context.Context, stdin io.Reader, paths ...string) ([]*manifest.File, error) {
	files, err := readFiles(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })...)
	if err != nil || !slices.Contains(paths, stdinPath) {
		return files, err
	}
	file, err := readStdin(ctx, stdin)
	return append(files, file), err
}

// readFiles reads files, and those in directories.
func readFiles(paths ...string) ([]*manifest.File, error) {
	names, err := yamldoc.Files(paths...)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 && len(paths) > 0 {
		return nil, fmt.Errorf("%s: there is no .yaml, .yml or .json file here", strings.Join(paths, ", "))
	}
	files := make([]*manifest.File, len(names))
	for i, name := range names {
		if files[i], err = readFile(name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readFile(path string) (*manifest.File, error) {
	data, err := yamldoc.ReadFile(path)
	return &manifest.File{Name: path, Data: data}, err
}

// readStdin gives up when ctx ends, so that Ctrl-C works while nothing is being sent.
func readStdin(ctx context.Context, stdin io.Reader) (*manifest.File, error) {
	file, done := &manifest.File{Name: stdinName}, make(chan error, 1)
	go func() {
		var err error
		file.Data, err = yamldoc.ReadAll(stdinName, stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return file, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// objectsIn yields the objects of files, with Lists unwrapped. It ends at the first error.
func objectsIn(files ...*manifest.File) iter.Seq2[yamldoc.Document, error] {
	return func(yield func(yamldoc.Document, error) bool) {
		for _, file := range files {
			for document, err := range yamldoc.Documents(file.Name, file.Data) {
				if err != nil {
					yield(document, err)
					return
				}
				for _, object := range yamldoc.Objects(document) {
					if !yield(object, nil) {
						return
					}
				}
			}
		}
	}
}

// readPatch reads the value of --patch.
func readPatch(ctx context.Context, stdin io.Reader, flag string) (yamldoc.Document, error) {
	if text := strings.TrimSpace(flag); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return onlyDocument(&manifest.File{Name: "--patch", Data: []byte(flag)})
	}
	return readDocument(ctx, stdin, flag)
}

// readDocument reads a file, or standard input, that must hold just one.
func readDocument(ctx context.Context, stdin io.Reader, path string) (_ yamldoc.Document, err error) {
	var file *manifest.File
	if path == stdinPath {
		file, err = readStdin(ctx, stdin)
	} else {
		file, err = readFile(path)
	}
	if err != nil {
		return yamldoc.Document{}, err
	}
	return onlyDocument(file)
}

func onlyDocument(file *manifest.File) (yamldoc.Document, error) {
	documents, err := yamldoc.Read(file.Name, file.Data)
	switch {
	case err != nil:
		return yamldoc.Document{}, err
	case len(documents) == 0:
		return yamldoc.Document{}, fmt.Errorf("%s: it is empty", file.Name)
	case len(documents) > 1:
		return yamldoc.Document{}, fmt.Errorf("%s:%d: a second document starts here, but there must be just one", file.Name, documents[1].Line)
	}
	return documents[0], nil
}
