package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// lazyDepth is how many levels are parsed on demand. Each such level scans its
// text again, so anything deeper is parsed in one go to keep the work linear.
const lazyDepth = 12

// Nearly every rule reads the maps that lead from the root to a pod's spec, so
// Parse splits that many levels of maps while it is there. It spares a text so
// large that nodes which nobody reads could take real memory.
const (
	eagerDepth = 3
	eagerBytes = 256 << 10
)

// Parse validates one JSON value and returns its tree, which keeps data.
// Duplicate keys and invalid UTF-8 are errors.
func Parse(data []byte) (*Node, error) {
	p := newParser(data, false)
	defer p.release()
	n := &Node{}
	if err := p.open(n); err != nil {
		if errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		}
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected text after the JSON value")
	}
	return n, nil
}

// ParseNext reads the next value of a decoder, which validates it as its options say. The decoder
// must have been given all its input as one slice, which the tree keeps. Only a map in a short
// text is split, since a text that nobody goes on to read must not take many times its size.
func ParseNext(decoder *jsontext.Decoder) (*Node, error) {
	p := parsers.Get().(*parser)
	defer p.release()
	p.decoder, p.data, p.offset = decoder, decoder.UnreadBuffer(), decoder.InputOffset()
	p.eager = len(p.data) <= eagerBytes
	read := p.skim
	if p.eager && decoder.PeekKind() == '{' {
		read = p.open
	}
	n := &Node{}
	if err := read(n); err != nil {
		return nil, err
	}
	return n, nil
}

// FromValue returns the tree of a Go value, encoded as encoding/json would.
func FromValue(value any) (*Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

func (n *Node) unfold() {
	if !n.folded {
		return
	}
	p := newParser(n.raw, true)
	defer p.release()
	if err := p.open(n); err != nil {
		panic("jsontree: the text of a tree changed after it was parsed")
	}
	n.folded = false
}

// parser cuts text into nodes that point into it.
type parser struct {
	decoder *jsontext.Decoder
	// data is the decoder's input from offset on.
	data   []byte
	offset int64
	eager  bool
	// ownDecoder reads buffer. It is the decoder, unless the caller has brought one.
	ownDecoder jsontext.Decoder
	buffer     bytes.Buffer
	// pending has the children of the maps and lists that are still open.
	pending []child
}

type child struct {
	key  string
	node Node
}

// pooledChildren keeps one long list from pinning its memory in the pool.
const pooledChildren = 256

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(data []byte, validated bool) *parser {
	p := parsers.Get().(*parser)
	// The decoder reads a bytes.Buffer in place.
	p.buffer = *bytes.NewBuffer(data)
	p.ownDecoder.Reset(&p.buffer, jsontext.AllowDuplicateNames(validated))
	p.decoder, p.data, p.offset = &p.ownDecoder, data, 0
	p.eager = !validated && len(data) <= eagerBytes
	return p
}

func (p *parser) release() {
	if len(p.pending) > 0 || cap(p.pending) > pooledChildren {
		p.pending = nil
	}
	p.decoder, p.data, p.buffer = nil, nil, bytes.Buffer{}
	p.ownDecoder.Reset(&p.buffer)
	parsers.Put(p)
}

// position returns how much of data has been read.
func (p *parser) position() int { return int(p.decoder.InputOffset() - p.offset) }

// open reads the next value into n, with a node for each of its children.
func (p *parser) open(n *Node) error {
	kind := p.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		return p.skim(n)
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	start, first := p.position()-1, len(p.pending)
	n.kind = kindOf(kind)
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		if err := p.child(n); err != nil {
			return err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	n.raw = p.data[start:p.position()]
	n.adopt(p.pending[first:])
	p.pending = slices.Delete(p.pending, first, len(p.pending))
	return nil
}

// child reads the next member or item of parent onto p.pending.
func (p *parser) child(parent *Node) (err error) {
	c := child{node: Node{depth: min(parent.depth+1, lazyDepth)}}
	if parent.kind == Object {
		key, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		c.key = unquote(key)
	}
	// Whoever reads a list of maps looks inside each, if only for its name.
	likelyRead := parent.kind == Array || p.eager && c.node.depth <= eagerDepth
	if parent.depth == lazyDepth || likelyRead && p.decoder.PeekKind() == '{' {
		err = p.open(&c.node)
	} else {
		err = p.skim(&c.node)
	}
	p.pending = append(p.pending, c)
	return err
}

// adopt gives n its children, in as few allocations and bytes as can hold them.
func (n *Node) adopt(children []child) {
	nodes := make([]Node, len(children))
	if n.kind == Object {
		n.members = make([]Member, len(children))
	} else {
		n.items = make([]*Node, len(children))
	}
	for i, c := range children {
		nodes[i] = c.node
		if n.kind == Object {
			n.members[i] = Member{c.key, &nodes[i]}
		} else {
			n.items[i] = &nodes[i]
		}
	}
	n.reindex()
}

// skim reads the next value into n as text alone.
func (p *parser) skim(n *Node) error {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return err
	}
	end := p.position()
	n.kind, n.raw = kindOf(value.Kind()), p.data[end-len(value):end]
	n.folded = n.IsCollection()
	return nil
}

func kindOf(kind jsontext.Kind) Kind {
	switch kind {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case '0':
		return Number
	case 't', 'f':
		return Bool
	default:
		return Null
	}
}
