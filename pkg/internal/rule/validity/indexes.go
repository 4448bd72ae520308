package validity

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// indexes is the concern of Jobs whose pods are numbered.
func indexes() concern {
	return concern{
		reflect.TypeFor[batchv1.Job]():           {checks: []check{{run: indexedPodsHaveHostNames}}},
		reflect.TypeFor[batchv1.JobSpec]():       {checks: []check{{run: indexedFieldsNeedIndexes}, {run: indexesFitTheStatus}}},
		reflect.TypeFor[batchv1.SuccessPolicy](): {required: fields{"rules"}},
		reflect.TypeFor[batchv1.SuccessPolicyRule](): {
			formats: formats{"succeededCount": notNegative, "succeededIndexes": indexList},
			checks:  []check{needsAField, {run: succeededCountFitsItsIndexes}},
		},
	}
}

func isIndexed(spec *value) bool {
	return spec.get("completionMode").is(string(batchv1.IndexedCompletion))
}

func indexedFieldsNeedIndexes(spec *value) {
	mode := spec.get("completionMode")
	completions := spec.get("completions")
	mostFailed := spec.get("maxFailedIndexes")
	if !isIndexed(spec) {
		for _, key := range []string{"backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"} {
			spec.get(key).forbid("needs completionMode Indexed", mode)
		}
		return
	}
	count := completions.integer()
	if !completions.present() {
		// With neither field, a Job gets one of each. A CronJob's template gets no defaults.
		if parallelism := spec.get("parallelism"); spec.node.Get("parallelism") != nil || spec.report.kind.Kind == "CronJob" {
			completions.refuse("is required with completionMode Indexed", mode, parallelism)
			return
		}
		count = 1
	}
	if !spec.get("backoffLimitPerIndex").present() {
		mostFailed.forbid("needs backoffLimitPerIndex", spec.get("backoffLimitPerIndex"))
	}
	rules := spec.get("successPolicy", "rules").items()
	for _, part := range append(each(rules, "succeededCount"), mostFailed) {
		if part.integer() > count {
			part.refuse("cannot be more than completions", completions)
		}
	}
	for _, list := range each(rules, "succeededIndexes") {
		if listed, valid := parseIndexes(list.text()); valid && listed.last >= count {
			list.refuse("has an index that is not below completions", completions)
		}
	}
}

// indexesFitTheStatus has the limits that keep a Job's lists of indexes small enough to store.
func indexesFitTheStatus(spec *value) {
	const many, fewer = 100_000, 10_000
	if !isIndexed(spec) {
		return
	}
	causes := []*value{spec.get("completionMode")}
	most := int64(many)
	completions := spec.get("completions")
	perIndex := spec.get("backoffLimitPerIndex")
	if completions.integer() > many && perIndex.present() {
		most = fewer
		causes = append(causes, completions, perIndex)
		reason := fmt.Sprintf("is required with backoffLimitPerIndex and more than %d completions", many)
		spec.get("maxFailedIndexes").require(reason, causes...)
	}
	for _, key := range []string{"parallelism", "maxFailedIndexes"} {
		if number := spec.get(key); number.integer() > most {
			number.refuse(fmt.Sprintf("must be at most %d in this Indexed Job", most), causes...)
		}
	}
}

func indexedPodsHaveHostNames(job *value) {
	spec := job.get("spec")
	name := job.get("metadata", "name")
	completions := spec.get("completions")
	if job.report.isUpdate() || !name.present() || !isIndexed(spec) || completions.is("0") {
		return
	}
	last := fmt.Sprintf("%s-%d", name.text(), max(completions.integer()-1, 0))
	if dnsLabel(jsontree.NewString(last)) != "" {
		name.refuse("with an index after it, this must be a valid host name", spec.get("completionMode"), completions)
	}
}

func succeededCountFitsItsIndexes(rule *value) {
	list := rule.get("succeededIndexes")
	count := rule.get("succeededCount")
	if listed, valid := parseIndexes(list.text()); valid && list.present() && count.integer() > listed.count {
		count.refuse("cannot be more than the number of succeededIndexes", list)
	}
}

func indexList(scalar *jsontree.Node) string {
	if _, valid := parseIndexes(scalar.Text()); !valid {
		return "want indexes and ranges in rising order, such as 0,2-4"
	}
	return ""
}

// listedIndexes sums up a list such as 0,2-4. The last index of an empty one is -1.
type listedIndexes struct{ count, last int64 }

func parseIndexes(text string) (listed listedIndexes, valid bool) {
	listed.last = -1
	if text == "" {
		return listed, true
	}
	for interval := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(interval, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseInt(from, 10, 64)
		last, lastErr := strconv.ParseInt(to, 10, 64)
		if firstErr != nil || lastErr != nil || first <= listed.last || last > math.MaxInt32 || (isRange && last <= first) {
			return listed, false
		}
		listed = listedIndexes{count: listed.count + last - first + 1, last: last}
	}
	return listed, true
}
