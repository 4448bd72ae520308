package textfile

import (
	"fmt"
	"io"
	"os"
)

// MaxSize is the most bytes that a file may have.
const MaxSize = 128 << 20

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// Read returns a file's bytes, or an error if it is larger than MaxSize.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return ReadAll(path, file)
}

// ReadAll is Read for a stream, which errors call name.
func ReadAll(name string, stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxSize+1))
	if err == nil && len(data) > MaxSize {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	return data, err
}
