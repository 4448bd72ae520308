package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const (
	listLength = 4000
	listRounds = 3
)

// layout is one way to put the Deployments into a file.
type layout struct {
	name, file string
	join       func(manifests []string) ([]byte, error)
	// output is the format that apply prints.
	output string
}

// comparisons each have separate documents, and then the same as one List, as kubectl get prints it.
var comparisons = [][2]layout{
	{{"YAML documents", "documents.yaml", yamlDocuments, "yaml"}, {"One YAML List", "list.yaml", yamlList, "yaml"}},
	{{"JSON values", "values.json", jsonValues, "yaml"}, {"One JSON List", "list.json", jsonList, "yaml"}},
	{{"YAML documents, with `-o json`", "documents.yaml", yamlDocuments, "json"}, {"One YAML List, with `-o json`", "list.yaml", yamlList, "json"}},
}

func compareLists(ctx context.Context, kubegraft, dir string) error {
	fmt.Printf("| %d Deployments as | `apply` | Peak resident | Peak, beside the separate ones |\n", listLength)
	fmt.Println("| --- | ---: | ---: | ---: |")
	for _, layouts := range comparisons {
		separate, separateErr := layouts[0].contender(kubegraft, dir)
		list, listErr := layouts[1].contender(kubegraft, dir)
		if err := errors.Join(separateErr, listErr); err != nil {
			return err
		}
		if err := race(ctx, dir, listRounds, separate, list); err != nil {
			return err
		}
		fmt.Printf("| %s | %s | |\n", layouts[0].name, separate)
		fmt.Printf("| %s | %s | %.2f |\n", layouts[1].name, list, float64(list.peakKiB)/float64(separate.peakKiB))
	}
	return nil
}

// contender writes the layout's file, and returns the command that changes it.
func (l layout) contender(kubegraft, dir string) (*contender, error) {
	text, err := l.join(manifests(listLength, ""))
	if err != nil {
		return nil, err
	}
	c := &contender{args: []string{kubegraft, "apply", "--rules", "rule.yaml", "-f", l.file, "-o", l.output}, check: l.check}
	return c, os.WriteFile(filepath.Join(dir, l.file), text, 0o600)
}

// check requires the values that the layout has for the changed Deployments.
func (l layout) check(output []byte) error {
	text, err := l.join(manifests(listLength, added))
	if err != nil {
		return err
	}
	got, gotErr := decodeAll(output)
	want, wantErr := decodeAll(text)
	if err := errors.Join(gotErr, wantErr); err != nil {
		return err
	}
	if !reflect.DeepEqual(got, want) {
		return errors.New("the output is wrong")
	}
	return nil
}

// decodeAll reads a stream with kubectl's decoder.
func decodeAll(text []byte) ([]any, error) {
	const bytesToSniff = 4096
	decoder := kubeyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), bytesToSniff)
	var values []any
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func yamlDocuments(manifests []string) ([]byte, error) {
	return []byte(strings.Join(manifests, "---\n")), nil
}

func yamlList(manifests []string) ([]byte, error) {
	text := []byte("apiVersion: v1\nitems:\n")
	for _, manifest := range manifests {
		text = fmt.Appendf(text, "- %s\n", strings.ReplaceAll(strings.TrimSpace(manifest), "\n", "\n  "))
	}
	return append(text, "kind: List\nmetadata:\n  resourceVersion: \"\"\n"...), nil
}

func jsonValues(manifests []string) ([]byte, error) {
	var text []byte
	for _, manifest := range manifests {
		value, err := toJSON([]byte(manifest))
		if err != nil {
			return nil, err
		}
		text = append(text, value...)
	}
	return text, nil
}

func jsonList(manifests []string) ([]byte, error) {
	list, err := yamlList(manifests)
	if err != nil {
		return nil, err
	}
	return toJSON(list)
}

// toJSON sorts keys and indents as kubectl does.
func toJSON(text []byte) ([]byte, error) {
	compact, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, compact, "", "    ")
	return append(indented.Bytes(), '\n'), err
}
