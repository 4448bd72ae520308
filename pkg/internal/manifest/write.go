package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteAll replaces each changed file in one step, and none until all are
// written beside their places. A file keeps its mode, and a link stays a link.
func WriteAll(files []*File) error {
	var drafts []draft
	defer func() {
		for _, d := range drafts {
			_ = os.Remove(d.path) // It is gone already if all went well.
		}
	}()
	for _, file := range files {
		if !file.Changed() {
			continue
		}
		d, err := writeDraft(file)
		if err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", file.Name, err)
		}
		drafts = append(drafts, d)
	}
	for _, d := range drafts {
		if err := os.Rename(d.path, d.target); err != nil {
			return err
		}
	}
	return nil
}

// draft is a finished file at path, which is to replace target.
type draft struct{ path, target string }

func writeDraft(file *File) (draft, error) {
	target, err := filepath.EvalSymlinks(file.Name)
	if err != nil {
		return draft{}, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return draft{}, err
	}
	if !info.Mode().IsRegular() {
		return draft{}, errors.New("it is not a regular file")
	}
	temporary, err := os.CreateTemp(filepath.Dir(target), ".kubegraft-*")
	if err != nil {
		return draft{}, err
	}
	_, err = temporary.Write(file.Bytes())
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return draft{}, errors.Join(err, os.Remove(temporary.Name()))
	}
	return draft{temporary.Name(), target}, nil
}
