package docs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestRelativeLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, link := range p.links {
			address, err := url.Parse(link)
			testenv.Must(t, err)
			if address.IsAbs() {
				continue
			}
			target := p.path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(p.path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: no such file", link)
			} else if address.Fragment != "" && !slices.Contains(readPage(t, target).anchors, address.Fragment) {
				t.Errorf("%s: no such heading", link)
			}
		}
	})
}
