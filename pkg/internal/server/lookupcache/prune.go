package lookupcache

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what the API server passes on unchecked in a field that holds raw JSON.
// One such object must not keep all the others of its kind out of the cache.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// pruner cuts objects down to the fields of a selection. It reuses its buffers, so it belongs to one goroutine.
type pruner struct {
	*selection
	decoder jsontext.Decoder
	out     []byte
}

// prune returns the fields of an object as JSON, which shares no memory with the object.
func (p *pruner) prune(object []byte) ([]byte, error) {
	p.decoder.Reset(bytes.NewBuffer(object), lenient)
	p.out = append(p.out[:0], '{')
	// The items of a list may lack these two, and metadata that is sent alone has those of another kind.
	apiVersion, kind := p.source.kind.WithVersion(p.source.version).ToAPIVersionAndKind()
	p.addType("apiVersion", apiVersion)
	p.addType("kind", kind)
	err := p.copyMembers(func(key string) *fields {
		if key == "apiVersion" || key == "kind" {
			return nil
		}
		return p.fields.member(key)
	})
	return bytes.Clone(p.out), err
}

func (p *pruner) addType(key, value string) {
	if p.fields.member(key) != nil {
		p.addKey(key)
		p.addString(value)
	}
}

// copyMembers reads a map, and adds the members to keep to the map that is open in the output. Then it closes that.
func (p *pruner) copyMembers(toKeep func(key string) *fields) error {
	err := eachMember(&p.decoder, func(key string) error {
		kept := toKeep(key)
		if kept == nil {
			return p.decoder.SkipValue()
		}
		p.addKey(key)
		return p.copyValue(kept)
	})
	p.out = append(p.out, '}')
	return err
}

func (p *pruner) copyValue(kept *fields) error {
	if !kept.whole && p.decoder.PeekKind() == '{' {
		p.out = append(p.out, '{')
		return p.copyMembers(kept.member)
	}
	value, err := p.decoder.ReadValue()
	p.out = append(p.out, value...)
	return err
}

func (p *pruner) addKey(key string) {
	isFirst := p.out[len(p.out)-1] == '{'
	if !isFirst {
		p.out = append(p.out, ',')
	}
	p.addString(key)
	p.out = append(p.out, ':')
}

func (p *pruner) addString(text string) {
	// The only error is for invalid UTF-8, which is then replaced.
	p.out, _ = jsontext.AppendQuote(p.out, text)
}

// eachMember reads a map. For each member it calls read, which must consume the value.
func eachMember(decoder *jsontext.Decoder, read func(key string) error) error {
	start, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '{' {
		return errMalformed
	}
	for decoder.PeekKind() != '}' {
		key, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if err := read(key.String()); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}

// identity says which version of which object some JSON is.
type identity struct {
	objectName
	ResourceVersion string `json:"resourceVersion"`
}

func identityOf(object []byte) (identity, error) {
	var decoded struct {
		Metadata identity `json:"metadata"`
	}
	err := json.Unmarshal(object, &decoded, lenient)
	return decoded.Metadata, err
}
