// Package docs_test runs the examples in README.md and docs, and checks their links.
package docs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A page is what the tests need of a Markdown file.
type page struct {
	path    string
	blocks  []block
	links   []string
	anchors []string
}

// A block is fenced code. Its title, if it has one, names a file.
type block struct {
	line            int
	language, title string
	text            string
}

// eachPage runs test on the README and every page of the docs.
func eachPage(t *testing.T, test func(*testing.T, page)) {
	t.Helper()
	paths, err := filepath.Glob(testenv.Path("docs/*.md"))
	testenv.Must(t, err)
	for _, path := range append(paths, testenv.Path("README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, readPage(t, path)) })
	}
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(path)
	testenv.Must(t, err)
	p := page{path: path}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	testenv.Must(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.add(node, source)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

var (
	titleAttribute = regexp.MustCompile(`title="([^"]+)"`)
	notInAnchor    = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func (p *page) add(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.Heading:
		// As GitHub makes them.
		words := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
		p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
	case *ast.FencedCodeBlock:
		if node.Info == nil {
			return
		}
		b := block{
			line:     1 + bytes.Count(source[:node.Info.Segment.Start], []byte("\n")),
			language: string(node.Language(source)),
			text:     string(node.Lines().Value(source)),
		}
		if title := titleAttribute.FindSubmatch(node.Info.Value(source)); title != nil {
			b.title = string(title[1])
		}
		p.blocks = append(p.blocks, b)
	}
}
