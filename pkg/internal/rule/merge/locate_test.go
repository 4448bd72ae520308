package merge_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func TestLocatorLeaves(t *testing.T) {
	for _, c := range changeCases {
		t.Run(c.name, func(t *testing.T) {
			valueType := container.valueType(t)
			before := parse(t, c.before)
			after := runSteps(t, valueType, before, c.steps)
			wantTexts(t, pathTexts(new(merge.Locator).Leaves(valueType, before, after)), c.leaves...)
		})
	}
}

func TestLocatorGet(t *testing.T) {
	object := parse(t, `{image: app, env: [{name: A, value: a}, {name: B, value: b}]}`)
	valuesByPath := map[string]string{
		"image":             `app`,
		"env[name=B]":       `{name: B, value: b}`,
		"env[name=B].value": `b`,
		"env[name=C].value": absent,
		"ports[*].name":     absent,
	}
	var locator merge.Locator
	for path, want := range valuesByPath {
		t.Run(path, func(t *testing.T) {
			wantValue(t, locator.Get(container.valueType(t), object, parsePath(t, path)), want)
		})
	}
}

func TestLocatorFindsAnItemAgainAfterOthersComeAndGo(t *testing.T) {
	const env place = "Pod.spec.containers[*].env"
	listType := env.valueType(t)
	var locator merge.Locator
	list := parse(t, `[{name: A, value: first}, {name: B}, {name: A, value: second}]`)
	secondA := fieldpath.Path{locator.Item(listType, list, 2)}

	later := parse(t, `[{name: C}, {name: D}, {name: A, value: first}, {name: A, value: second}]`)
	wantValue(t, locator.Get(listType, later, secondA), `{name: A, value: second}`)
}

func TestLocatorFindsAnItemOfAnUnkeyedListByItsPosition(t *testing.T) {
	const args place = "Pod.spec.containers[*].args"
	listType := args.valueType(t)
	var locator merge.Locator
	second := fieldpath.Path{locator.Item(listType, parse(t, `[a, b, c]`), 1)}

	wantValue(t, locator.Get(listType, parse(t, `[d, e, f]`), second), `e`)
}
