//go:build !unit

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// crdResource is the one built-in kind that rules can match and client-go lacks.
var crdResource = resource{
	kind:   apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	plural: "customresourcedefinitions",
	goType: reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](),
}

// observeDefaults asks a real API server, because the code that sets defaults is
// in k8s.io/kubernetes, which no module can import.
func observeDefaults(ctx context.Context, resources []resource, enums enumValues) (_ observations, err error) {
	server, err := startEchoServer(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.stop()) }()

	var mutex sync.Mutex
	seen := observations{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, r := range append(slices.Clip(resources), crdResource) {
		group.Go(func() error {
			for i, probe := range probesOf(r.goType, enums) {
				admitted, err := server.echo(ctx, r, probe)
				// If the first probe, which is empty, does not reach the webhook, no other will.
				if err != nil || admitted == nil && i == 0 {
					return err
				}
				if admitted != nil {
					mutex.Lock()
					seen.compare(place{model: modelName(r.goType)}, r.goType, probe, admitted)
					mutex.Unlock()
				}
			}
			return nil
		})
	}
	return seen, group.Wait()
}

// defaultsByPlace gives a default to the struct that has the field, if it is the
// same wherever that struct occurs. Otherwise it belongs to the kind: a Job gets
// a backoffLimit, and the same struct in a CronJob does not.
func defaultsByPlace(seen observations) map[place]serverDefault {
	variety := map[place]sets.Set[serverDefault]{}
	for _, o := range seen {
		if variety[o.inStruct] == nil {
			variety[o.inStruct] = sets.New[serverDefault]()
		}
		variety[o.inStruct].Insert(o.serverDefault())
	}
	defaults := map[place]serverDefault{}
	for at, o := range seen {
		if variety[o.inStruct].Len() == 1 {
			at = o.inStruct
		}
		if found := o.serverDefault(); found.filled {
			defaults[at] = found
		}
	}
	return defaults
}

// addDeclaredDefaults adds what k8s.io/api declares for fields that the API
// server did not fill in, because they are newer than it.
func addDeclaredDefaults(defaults map[place]serverDefault, schema *smd.Schema) error {
	for _, def := range schema.Types {
		if def.Map == nil || strings.HasSuffix(def.Name, "Status") {
			continue
		}
		for _, field := range def.Fields {
			at := place{def.Name, field.Name}
			// The schema also declares the zero value of each field that has no omitempty.
			declared := reflect.ValueOf(field.Default)
			if !declared.IsValid() || declared.IsZero() || declared.Kind() == reflect.Map || defaults[at].filled {
				continue
			}
			text, err := json.Marshal(field.Default)
			if err != nil {
				return err
			}
			defaults[at] = serverDefault{filled: true, value: string(text)}
		}
	}
	return nil
}

// defaultTable is a function rather than a map, so that it costs nothing at start-up.
func defaultTable(defaults map[place]serverDefault) string {
	rows := map[string][]string{}
	for at, found := range defaults {
		row := fmt.Sprintf("path: %q", at.path)
		if found.value != "" {
			row += fmt.Sprintf(", value: %#q", found.value)
		}
		if found.conditional {
			row += ", conditional: true"
		}
		rows[at.model] = append(rows[at.model], "{"+row+"},\n")
	}
	var cases []string
	for model, modelRows := range rows {
		cases = append(cases, fmt.Sprintf("case %q:\nreturn []serverDefault{\n%s}\n", model, sorted(modelRows)))
	}
	return fmt.Sprintf("func upstreamDefaults(model string) []serverDefault {\nswitch model {\n%s}\nreturn nil\n}\n", sorted(cases))
}
