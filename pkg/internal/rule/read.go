package rule

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// MaxFileSize is the most bytes that a rule file may have.
const MaxFileSize = 8 << 20

// maxUnparsable is how many documents of a file may fail to parse before the rest is
// given up. Such a file is no rule file, and its problems would flood the log.
const maxUnparsable = 100

// Read returns the rules in the text of a file. Its error lists the documents
// that cannot be parsed, and comes with the rules in the others.
func Read(file string, text []byte) ([]Definition, error) {
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s: a rule file may have at most %d MiB", file, MaxFileSize>>20)
	}
	var definitions []Definition
	var problems Problems
	for document, err := range yamlread.StrictDocuments(file, text) {
		if err != nil {
			problems.Add(err)
			if len(problems) == maxUnparsable {
				break
			}
			continue
		}
		for _, object := range yamlread.Objects(document) {
			definitions = append(definitions, FromDocument(object))
		}
	}
	return definitions, problems.OrNil()
}
