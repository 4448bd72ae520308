package merge_test

import (
	"slices"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func newRespeller(t *testing.T, kind place) *merge.Respeller {
	t.Helper()
	return &merge.Respeller{Kind: kind.kind(t), Type: kind.valueType(t)}
}

// In base64, b2xk is "old" and bmV3 is "new".
func TestRespellerAfterDefaultAndSet(t *testing.T) {
	cases := []mergeCase{{
		name:         "a setting with one spelling is written as usual",
		at:           "Ingress",
		object:       `{}`,
		fragment:     `{metadata: {annotations: {kubernetes.io/ingress.class: new}}}`,
		afterDefault: `{metadata: {annotations: {kubernetes.io/ingress.class: new}}}`,
		afterSet:     `{metadata: {annotations: {kubernetes.io/ingress.class: new}}}`,
	}, {
		name:         "default finds the other spelling present, and set removes one that would be refused",
		at:           "Ingress",
		object:       `{metadata: {annotations: {kubernetes.io/ingress.class: old}}}`,
		fragment:     `{spec: {ingressClassName: new}}`,
		afterDefault: `{metadata: {annotations: {kubernetes.io/ingress.class: old}}}`,
		afterSet:     `{metadata: {annotations: {}}, spec: {ingressClassName: new}}`,
	}, {
		name:         "a spelling is written beside one that agrees",
		at:           "Ingress",
		object:       `{metadata: {annotations: {kubernetes.io/ingress.class: old}}}`,
		fragment:     `{spec: {ingressClassName: old}}`,
		afterDefault: `{metadata: {annotations: {kubernetes.io/ingress.class: old}}, spec: {ingressClassName: old}}`,
		afterSet:     `{metadata: {annotations: {kubernetes.io/ingress.class: old}}, spec: {ingressClassName: old}}`,
	}, {
		name:         "set removes stringData, which would win over the data that it writes",
		at:           "Secret",
		object:       `{stringData: {a: old, b: old}}`,
		fragment:     `{data: {a: bmV3}}`,
		afterDefault: `{stringData: {a: old, b: old}}`,
		afterSet:     `{stringData: {b: old}, data: {a: bmV3}}`,
	}, {
		name:         "set leaves data, which loses to the stringData that it writes",
		at:           "Secret",
		object:       `{data: {a: b2xk}}`,
		fragment:     `{stringData: {a: new}}`,
		afterDefault: `{data: {a: b2xk}}`,
		afterSet:     `{data: {a: b2xk}, stringData: {a: new}}`,
	}, {
		name:         "set leaves serviceAccount, which loses to the serviceAccountName that it writes",
		at:           pod,
		object:       `{spec: {serviceAccount: old}}`,
		fragment:     `{spec: {serviceAccountName: new}}`,
		afterDefault: `{spec: {serviceAccount: old}}`,
		afterSet:     `{spec: {serviceAccount: old, serviceAccountName: new}}`,
	}, {
		name:         "stringData that data already holds is not written, since the API server would fold it away",
		at:           "Secret",
		object:       `{data: {a: b2xk}}`,
		fragment:     `{stringData: {a: old}}`,
		afterDefault: `{data: {a: b2xk}}`,
		afterSet:     `{data: {a: b2xk}}`,
	}, {
		name:         "stringData that was there is overwritten, even with what data holds",
		at:           "Secret",
		object:       `{data: {a: bmV3}, stringData: {a: old}}`,
		fragment:     `{stringData: {a: new}}`,
		afterDefault: `{data: {a: bmV3}, stringData: {a: old}}`,
		afterSet:     `{data: {a: bmV3}, stringData: {a: new}}`,
	}, {
		name:         "a step that writes both spellings gets both",
		at:           "Secret",
		object:       `{}`,
		fragment:     `{data: {a: b2xk}, stringData: {a: new}}`,
		afterDefault: `{data: {a: b2xk}, stringData: {a: new}}`,
		afterSet:     `{data: {a: b2xk}, stringData: {a: new}}`,
	}}
	for _, c := range cases {
		t.Run(c.name+"/default", func(t *testing.T) {
			before := parse(t, c.object)
			after := runSteps(t, c.at.valueType(t), before, []step{defaultStep(c.fragment)})
			respelt, _ := newRespeller(t, c.at).AfterDefault(before, after)
			wantEdited(t, before, respelt, c.afterDefault)
		})
		t.Run(c.name+"/set", func(t *testing.T) {
			before := parse(t, c.object)
			after := runSteps(t, c.at.valueType(t), before, []step{setStep(c.fragment)})
			wantEdited(t, before, newRespeller(t, c.at).AfterSet(before, after), c.afterSet)
		})
	}
}

func TestRespellerSaysWhatOverrodeADefault(t *testing.T) {
	const secret place = "Secret"
	before := parse(t, `{stringData: {a: old}}`)
	after := runSteps(t, secret.valueType(t), before, []step{defaultStep(`{data: {a: bmV3, b: bmV3}}`)})

	_, overridden := newRespeller(t, secret).AfterDefault(before, after)
	var got []string
	for _, o := range overridden {
		got = append(got, o.Written.String()+" by "+o.Present.String())
	}
	wantTexts(t, got, "data.a by stringData.a")
}

func TestRespellerAfterRemove(t *testing.T) {
	const (
		classAnnotation = `metadata.annotations["kubernetes.io/ingress.class"]`
		twoProfiles     = `{
			metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined, container.apparmor.security.beta.kubernetes.io/b: unconfined}},
			spec: {containers: [{name: a}, {name: b}]}}`
		profileOfB = `{
			metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/b: unconfined}},
			spec: {containers: [{name: a}, {name: b}]}}`
	)
	cases := []struct {
		name   string
		kind   place
		object string
		// The step removes the path remove from the value at the path target.
		target string
		remove string
		// ruleWrites is a path that another step of the rule writes.
		ruleWrites string
		want       string
	}{{
		name:   "removing a field takes its annotation, even if the field is absent",
		kind:   "Ingress",
		object: `{metadata: {annotations: {kubernetes.io/ingress.class: a, other: b}}}`,
		target: `.`,
		remove: `spec.ingressClassName`,
		want:   `{metadata: {annotations: {other: b}}}`,
	}, {
		name:   "removing an annotation takes its field",
		kind:   "Ingress",
		object: `{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: a}}`,
		target: `.`,
		remove: classAnnotation,
		want:   `{metadata: {annotations: {}}, spec: {}}`,
	}, {
		name:   "removing an annotation that is absent spares the field",
		kind:   "Ingress",
		object: `{spec: {ingressClassName: a}}`,
		target: `.`,
		remove: classAnnotation,
		want:   `{spec: {ingressClassName: a}}`,
	}, {
		name:       "a field that the rule writes is spared",
		kind:       "Ingress",
		object:     `{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: a}}`,
		target:     `.`,
		remove:     classAnnotation,
		ruleWrites: `spec.ingressClassName`,
		want:       `{metadata: {annotations: {}}, spec: {ingressClassName: a}}`,
	}, {
		name:       "so is an annotation that the rule writes",
		kind:       "Ingress",
		object:     `{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: a}}`,
		target:     `.`,
		remove:     `spec.ingressClassName`,
		ruleWrites: classAnnotation,
		want:       `{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {}}`,
	}, {
		name:   "removing a parent does not name the settings in it",
		kind:   "Ingress",
		object: `{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: a}}`,
		target: `.`,
		remove: `metadata.annotations`,
		want:   `{metadata: {}, spec: {ingressClassName: a}}`,
	}, {
		name:   "only the container that the path chooses loses its annotation",
		kind:   pod,
		object: twoProfiles,
		target: `.`,
		remove: `spec.containers[name=a].securityContext.appArmorProfile`,
		want:   profileOfB,
	}, {
		name:   "only the container that the step targets loses its annotation",
		kind:   pod,
		object: twoProfiles,
		target: `spec.containers[name=a]`,
		remove: `securityContext.appArmorProfile`,
		want:   profileOfB,
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			objectType := c.kind.valueType(t)
			before := parse(t, c.object)
			target := parsePath(t, c.target)
			path := parsePath(t, c.remove)
			after := merge.Remove(before, objectType, target.Join(path...))
			removal := merge.Removal{
				Paths:   []fieldpath.Path{path},
				Targets: map[*jsontree.Node]bool{new(merge.Locator).Get(objectType, before, target): true},
				RuleWrites: func(keys []string) bool {
					return c.ruleWrites != "" && slices.Equal(keys, parsePath(t, c.ruleWrites).MapKeys())
				},
			}
			wantEdited(t, before, newRespeller(t, c.kind).AfterRemove(before, after, removal), c.want)
		})
	}
}
