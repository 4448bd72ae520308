package yamlread

import (
	"fmt"
)

// ReadOneStrict is ReadStrict for a file that must hold exactly one document.
func ReadOneStrict(file string, data []byte) (Document, error) {
	documents, err := ReadStrict(file, data)
	if err != nil {
		return Document{}, err
	}
	return onlyDocument(file, documents)
}

// ReadOneManifest is ReadManifests for a file that must hold exactly one document.
func ReadOneManifest(file string, data []byte) (Document, error) {
	documents, err := ReadManifests(file, data)
	if err != nil {
		return Document{}, err
	}
	return onlyDocument(file, documents)
}

func onlyDocument(file string, documents []Document) (Document, error) {
	if len(documents) == 0 {
		return Document{}, fmt.Errorf("%s: it is empty", file)
	}
	if len(documents) > 1 {
		return Document{}, fmt.Errorf("%s:%d: a second document starts here, but there must be just one", file, documents[1].Line)
	}
	return documents[0], nil
}
