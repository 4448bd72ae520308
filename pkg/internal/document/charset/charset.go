// Package charset turns a file's bytes into UTF-8 text and back, as its byte order mark says.
package charset

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is the mark as UTF-8 has it.
const ByteOrderMark = "\uFEFF"

var markedEncodings = map[string]encoding.Encoding{
	ByteOrderMark: unicode.UTF8BOM,
	"\xFF\xFE":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xFE\xFF":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Decode returns a file's text as UTF-8 with no byte order mark. That is data itself if it has none.
func Decode(data []byte) []byte {
	if encodingOf(data) == nil {
		return data
	}
	// Neither transformer can fail: bad UTF-16 becomes U+FFFD, and bad UTF-8 is left to the parser.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Encode is the reverse of Decode: it returns text in the encoding of original.
func Encode(text, original []byte) []byte {
	if marked := encodingOf(original); marked != nil {
		// Every character has a form in each of these encodings.
		text, _ = marked.NewEncoder().Bytes(text)
	}
	return text
}

// encodingOf returns the encoding that a file's byte order mark names, or nil if it has none.
func encodingOf(data []byte) encoding.Encoding {
	for mark, marked := range markedEncodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			return marked
		}
	}
	return nil
}
