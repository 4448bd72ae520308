package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// kindsWithPods describes kinds, with the pod template of a custom one where the rule has it.
func (c *checker) kindsWithPods(named []kubeschema.GroupKind, podTemplatePath string, catalog *kubeschema.Catalog) []*kubeschema.Kind {
	at := place(atSpec, "podTemplatePath")
	podPath, err := parsePodPath(podTemplatePath)
	c.report(at, err)

	var kinds []*kubeschema.Kind
	for _, gk := range named {
		if kind := catalog.KindAt(gk, podPath); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	custom := slices.ContainsFunc(kinds, func(kind *kubeschema.Kind) bool { return !kind.Builtin })
	if podPath != nil && kinds != nil && !custom {
		c.reportf(at, "this is for custom kinds, and the rule matches none")
	}
	return kinds
}

func parsePodPath(text string) (fieldpath.Path, error) {
	if text == "" {
		return nil, nil
	}
	path, err := parsePath(text)
	if err != nil {
		return nil, err
	}
	if err := kubeschema.CheckTemplatePath(path); err != nil {
		return nil, err
	}
	return append(fieldpath.Path{}, path...), nil // The path "." is empty, and only nil stands for the usual one.
}
