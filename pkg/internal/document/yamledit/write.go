package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
)

var errEdited = errors.New("it was edited after it was read; run the command again")

// WriteAll writes each changed file, and none unless all can be written and are
// still as they were read.
//
// A file is overwritten, not replaced by a new one, since only that keeps its
// owner, mode, access control list and hard links. So that a crash cannot lose its
// text, a backup lies beside it until it is written.
func WriteAll(files []*File) error {
	var backups []backup
	for _, file := range files {
		if !file.Changed() {
			continue
		}
		b, err := backUp(file)
		if err != nil {
			err = fmt.Errorf("cannot write %s, so no file was changed: %w", file.Name, err)
			return errors.Join(err, removeAll(backups))
		}
		backups = append(backups, b)
	}
	for i, b := range backups {
		if err := b.overwrite(); err != nil {
			err = fmt.Errorf("cannot write %s, so only the files before it were changed: %w", b.file.Name, err)
			return errors.Join(err, removeAll(backups[i+1:]))
		}
	}
	return nil
}

// Create writes a file that does not exist, and fails if one has appeared meanwhile.
func Create(name string, data []byte) error {
	created, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = created.Write(data)
	return errors.Join(err, created.Close())
}

// backup is a copy, at path, of a file as it was read.
type backup struct {
	file *File
	path string
}

// backUp copies a file's old text to a new file beside it. It first makes sure that
// the file itself can be written, so that WriteAll fails before it has changed any.
func backUp(file *File) (backup, error) {
	target, err := openUnedited(file)
	if err != nil {
		return backup{}, err
	}
	if err := target.Close(); err != nil {
		return backup{}, err
	}
	// The dot keeps a backup that is left behind from being read as a manifest.
	copied, err := os.CreateTemp(filepath.Dir(file.Name), "."+filepath.Base(file.Name)+".kubegraft-backup-*")
	if err != nil {
		return backup{}, err
	}
	if err := fill(copied, file.Data); err != nil {
		return backup{}, errors.Join(err, os.Remove(copied.Name()))
	}
	return backup{file, copied.Name()}, nil
}

// overwrite writes the file, and removes the backup unless the file may be damaged.
func (b backup) overwrite() error {
	revised := b.file.Bytes()
	// Backing up many files takes long enough for an edit, so the file is compared again.
	target, err := openUnedited(b.file)
	if err != nil {
		return errors.Join(err, os.Remove(b.path))
	}
	err = fill(target, revised)
	if err != nil {
		if restoreErr := b.restore(); restoreErr != nil {
			return fmt.Errorf("%w; it may be damaged, and its old text is in %s", err, b.path)
		}
	}
	return errors.Join(err, os.Remove(b.path))
}

// restore puts the old text back. That works on a full disk, since the file still has the room for it.
func (b backup) restore() error {
	target, err := os.OpenFile(b.file.Name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return fill(target, b.file.Data)
}

func removeAll(backups []backup) error {
	var errs []error
	for _, b := range backups {
		errs = append(errs, os.Remove(b.path))
	}
	return errors.Join(errs...)
}

// openUnedited opens a file for writing, if writing it would lose nobody's edit.
func openUnedited(file *File) (*os.File, error) {
	info, err := os.Stat(file.Name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	revised := file.Bytes()
	target, err := os.OpenFile(file.Name, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	current, err := textfile.ReadAll(file.Name, target)
	if err != nil {
		return nil, errors.Join(err, target.Close())
	}
	// The revised text is there already if another of the files is a hard link to this one.
	if !bytes.Equal(current, file.Data) && !bytes.Equal(current, revised) {
		return nil, errors.Join(errEdited, target.Close())
	}
	return target, nil
}

// fill makes data the whole of an open file, on the disk, and closes it.
func fill(target *os.File, data []byte) error {
	if _, err := target.WriteAt(data, 0); err != nil {
		return errors.Join(err, target.Close())
	}
	return errors.Join(target.Truncate(int64(len(data))), target.Sync(), target.Close())
}
