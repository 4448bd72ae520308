//go:build !unit

package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// apiModules declare the built-in kinds. Each has the version v0.N for Kubernetes 1.N.
var apiModules = []string{"k8s.io/api", "k8s.io/apiextensions-apiserver"}

// members has the keys in JSON of each struct, and the values of each enum, by
// the qualified name of the type.
type members map[string]sets.Set[string]

// additions has the minor version that brought each newer member of each type.
type additions map[string]map[string]int

// readAdditions returns what the types of the resources gained after the oldest known release.
func readAdditions(resources []resource, enums enumValues) (additions, error) {
	packages := sets.New(crdResource.goType.PkgPath())
	for _, r := range resources {
		packages.Insert(r.goType.PkgPath())
	}
	added := additions{}
	for _, modulePath := range apiModules {
		if err := added.compareReleases(modulePath, packages, enums); err != nil {
			return nil, err
		}
	}
	return added, nil
}

// compareReleases compares the version of a module that go.mod has with each older
// release, oldest first. It reads their source, since a program can link only one of them.
func (a additions) compareReleases(modulePath string, packages sets.Set[string], enums enumValues) error {
	current, err := downloadModule(modulePath)
	if err != nil {
		return err
	}
	currentVersion, err := version.ParseSemantic(current.Version)
	if err != nil {
		return err
	}
	newest, err := readMembers(current, packages, enums)
	if err != nil {
		return err
	}
	for minor := kubeschema.OldestKnownMinor; minor < int(currentVersion.Minor()); minor++ {
		release, err := downloadModule(fmt.Sprintf("%s@v0.%d.0", modulePath, minor))
		if err != nil {
			return err
		}
		older, err := readMembers(release, packages, enums)
		if err != nil {
			return err
		}
		a.note(older, newest, minor+1)
	}
	return nil
}

// note records that what an older release lacks came no sooner than nextMinor. It
// leaves out a type that the release lacks, since only a new field or kind can lead to one.
func (a additions) note(older, newest members, nextMinor int) {
	for goType, had := range older {
		for name := range newest[goType].Difference(had) {
			if a[goType] == nil {
				a[goType] = map[string]int{}
			}
			a[goType][name] = nextMinor
		}
	}
}

// module is one version of a Go module, unpacked in Dir.
type module struct {
	Path, Version, Dir string
}

// downloadModule takes the version from go.mod if the query has none.
func downloadModule(query string) (module, error) {
	download := exec.Command("go", "mod", "download", "-json", query)
	download.Stderr = os.Stderr
	text, err := download.Output()
	if err != nil {
		// With -json, the reason is in the output.
		return module{}, fmt.Errorf("%s: %w: %s", download, err, text)
	}
	var downloaded module
	err = json.Unmarshal(text, &downloaded)
	return downloaded, err
}

// readMembers finds nothing for a package that the release lacks.
func readMembers(release module, packages sets.Set[string], enums enumValues) (members, error) {
	found := members{}
	for importPath := range packages {
		dir, inModule := strings.CutPrefix(importPath, release.Path+"/")
		if !inModule {
			continue
		}
		specs, err := readSpecs(filepath.Join(release.Dir, dir))
		if err != nil {
			return nil, err
		}
		structs := map[string]*ast.StructType{}
		for _, spec := range specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				if declared, isStruct := spec.Type.(*ast.StructType); isStruct {
					structs[spec.Name.Name] = declared
				}
			case *ast.ValueSpec:
				typeName, value := stringConstant(spec)
				if goType := importPath + "." + typeName; enums[goType] != nil {
					found[goType] = found[goType].Union(sets.New(value))
				}
			}
		}
		for name := range structs {
			found[importPath+"."+name] = sets.New(jsonKeys(name, structs)...)
		}
	}
	return found, nil
}

// readSpecs returns what a package declares, other than functions, outside its tests and generated files.
func readSpecs(dir string) ([]ast.Spec, error) {
	fileNames, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	var specs []ast.Spec
	for _, fileName := range fileNames {
		if strings.Contains(filepath.Base(fileName), "generated") || strings.HasSuffix(fileName, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), fileName, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				specs = append(specs, general.Specs...)
			}
		}
	}
	return specs, nil
}

// stringConstant reads a declaration such as `ProtocolTCP Protocol = "TCP"`. For
// one of any other form, typeName is empty.
func stringConstant(spec *ast.ValueSpec) (typeName, value string) {
	goType, isNamed := spec.Type.(*ast.Ident)
	if !isNamed || len(spec.Values) != 1 {
		return "", ""
	}
	literal, isLiteral := spec.Values[0].(*ast.BasicLit)
	if !isLiteral || literal.Kind != token.STRING {
		return "", ""
	}
	return goType.Name, unquote(literal)
}

// jsonKeys returns the keys of a struct, and of the structs of its package that are inlined in it.
func jsonKeys(name string, structs map[string]*ast.StructType) []string {
	var keys []string
	for _, field := range structs[name].Fields.List {
		var key string
		if field.Tag != nil {
			key, _, _ = strings.Cut(reflect.StructTag(unquote(field.Tag)).Get("json"), ",")
		}
		goType, isLocal := field.Type.(*ast.Ident)
		isInlined := key == "" && field.Names == nil
		switch {
		case isInlined && isLocal && structs[goType.Name] != nil:
			keys = append(keys, jsonKeys(goType.Name, structs)...)
		case key != "" && key != "-":
			keys = append(keys, key)
		}
	}
	return keys
}

func unquote(literal *ast.BasicLit) string {
	text, _ := strconv.Unquote(literal.Value) // The parser has accepted it.
	return text
}
