package validity

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The image has no time zone database of its own.

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

func jobs() concern {
	return concern{
		reflect.TypeFor[batchv1.Job]():             {required: fields{"spec"}, checks: []check{{run: generatedSelectorIsLeftAlone}}},
		reflect.TypeFor[batchv1.CronJob]():         {required: fields{"spec"}},
		reflect.TypeFor[batchv1.JobTemplateSpec](): {required: fields{"spec"}, checks: []check{{run: scheduledJobsHaveNoSelector}}},
		reflect.TypeFor[batchv1.JobSpec](): {
			required: fields{"template"},
			formats: formats{
				"parallelism": notNegative, "completions": notNegative, "activeDeadlineSeconds": notNegative, "backoffLimit": notNegative,
				"backoffLimitPerIndex": notNegative, "maxFailedIndexes": notNegative, "ttlSecondsAfterFinished": notNegative,
				"managedBy": controllerName,
			},
			checks: []check{{run: jobPodsFinish}, {run: indexedFieldsNeedIndexes}, {run: failurePolicySeesFailedPods}},
		},
		reflect.TypeFor[batchv1.PodFailurePolicyRule](): {
			required: fields{"action"},
			checks:   []check{needsOneOf("onExitCodes", "onPodConditions")},
		},
		reflect.TypeFor[batchv1.PodFailurePolicyOnExitCodesRequirement](): {
			required: fields{"operator", "values"},
			checks:   []check{{run: exitCodesAreFailuresInOrder}},
		},
		reflect.TypeFor[batchv1.PodFailurePolicyOnPodConditionsPattern](): {required: fields{"type"}, formats: formats{"type": qualifiedName}},
		reflect.TypeFor[batchv1.SuccessPolicy]():                          {required: fields{"rules"}},
		reflect.TypeFor[batchv1.SuccessPolicyRule]():                      {formats: formats{"succeededCount": notNegative}, checks: []check{needsAField}},
		reflect.TypeFor[batchv1.CronJobSpec](): {
			required: fields{"schedule", "jobTemplate"},
			formats: formats{
				"schedule": cronSchedule, "timeZone": timeZone,
				"startingDeadlineSeconds": notNegative, "successfulJobsHistoryLimit": notNegative, "failedJobsHistoryLimit": notNegative,
			},
		},
	}
}

func controllerName(scalar *jsontree.Node) string {
	if len(scalar.Text()) > 63 || len(validation.IsDomainPrefixedPath(nil, scalar.Text())) > 0 {
		return "want a domain and a path, as in example.com/controller, of at most 63 characters"
	}
	return ""
}

func cronSchedule(scalar *jsontree.Node) string {
	if strings.Contains(scalar.Text(), "TZ") {
		return "cannot name a time zone; use timeZone"
	}
	if _, err := cron.ParseStandard(scalar.Text()); err != nil {
		return fmt.Sprintf("is not a cron schedule: %v", err)
	}
	return ""
}

func timeZone(scalar *jsontree.Node) string {
	name := scalar.Text()
	if _, err := time.LoadLocation(name); err != nil || name == "" || strings.EqualFold(name, "Local") {
		return schema.Describe(scalar) + " is not a time zone such as Europe/Oslo"
	}
	return ""
}

func jobPodsFinish(spec *value) {
	if policy := spec.get("template", "spec", "restartPolicy"); policy.is(string(corev1.RestartPolicyAlways)) {
		policy.refuse("must be Never or OnFailure in a Job")
	}
}

func indexedFieldsNeedIndexes(spec *value) {
	mode, completions, mostFailed := spec.get("completionMode"), spec.get("completions"), spec.get("maxFailedIndexes")
	if !mode.is(string(batchv1.IndexedCompletion)) {
		for _, key := range []string{"backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"} {
			spec.get(key).forbid("needs completionMode Indexed", mode)
		}
		return
	}
	// With neither field, a Job gets one of each. A CronJob's template gets no defaults.
	if parallelism := spec.get("parallelism"); spec.node.Get("parallelism") != nil || spec.report.kind.Kind == "CronJob" {
		completions.require("is required with completionMode Indexed", mode, parallelism)
	}
	if !spec.get("backoffLimitPerIndex").present() {
		mostFailed.forbid("needs backoffLimitPerIndex")
	}
	for _, count := range append(each(spec.get("successPolicy", "rules").items(), "succeededCount"), mostFailed) {
		if completions.present() && count.integer() > completions.integer() {
			count.refuse("cannot be more than completions", completions)
		}
	}
}

func failurePolicySeesFailedPods(spec *value) {
	policy, pod := spec.get("podFailurePolicy"), spec.get("template", "spec")
	if !policy.present() {
		return
	}
	if restart := pod.get("restartPolicy"); !restart.is(string(corev1.RestartPolicyNever)) {
		restart.refuse("must be Never beside podFailurePolicy", policy)
	}
	if replacement := spec.get("podReplacementPolicy"); !replacement.is(string(batchv1.Failed)) {
		replacement.forbid("must be Failed beside podFailurePolicy", policy)
	}
	containers := byText(each(containersOf(pod), "name"))
	for _, rule := range policy.get("rules").items() {
		if name := rule.get("onExitCodes", "containerName"); containers[name.text()] == nil {
			name.forbid("the pod has no container of this name")
		}
		if action := rule.get("action"); action.is(string(batchv1.PodFailurePolicyActionFailIndex)) {
			spec.get("backoffLimitPerIndex").require("is required with the action FailIndex", action)
		}
		if conditions := rule.get("onPodConditions"); conditions.present() {
			rule.get("onExitCodes").forbid("cannot stand beside onPodConditions", conditions)
		}
	}
}

func exitCodesAreFailuresInOrder(requirement *value) {
	values, operator := requirement.get("values"), requirement.get("operator")
	codes := values.items()
	for i := 1; i < len(codes); i++ {
		if codes[i-1].integer() >= codes[i].integer() {
			values.refuse("must be in rising order")
		}
	}
	if operator.is("In") && slices.ContainsFunc(codes, func(code *value) bool { return code.is("0") }) {
		values.refuse("cannot have 0 with In", operator)
	}
}

// generatedSelectorIsLeftAlone guards what the API server writes after admission, from the Job's name and UID.
func generatedSelectorIsLeftAlone(job *value) {
	const reason = "is generated by the API server, unless manualSelector is true"
	manual, selector := job.get("spec", "manualSelector"), job.get("spec", "selector")
	if manual.isTrue() {
		selector.require("is required with manualSelector", manual)
		return
	}
	if job.report.stored != nil {
		return
	}
	selector.get("matchLabels").forbid(reason, manual)
	podLabels := job.get("spec", "template", "metadata", "labels")
	for _, key := range []string{"controller-uid", batchv1.ControllerUidLabel} {
		podLabels.get(key).forbid(reason, manual)
	}
	for _, key := range []string{"job-name", batchv1.JobNameLabel} {
		if name := job.get("metadata", "name"); !podLabels.get(key).is(name.text()) {
			podLabels.get(key).forbid(reason, manual, name)
		}
	}
}

func scheduledJobsHaveNoSelector(template *value) {
	template.get("spec", "selector").forbid("cannot be set in a CronJob")
	if manual := template.get("spec", "manualSelector"); manual.isTrue() {
		manual.refuse("cannot be true in a CronJob")
	}
}
