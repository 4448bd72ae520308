package validity

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func resources() concern {
	return concern{
		reflect.TypeFor[corev1.ResourceRequirements](): {
			formats:    formats{"limits": notNegativeQuantity, "requests": notNegativeQuantity},
			keyFormats: formats{"limits": resourceName, "requests": resourceName},
			checks:     []check{{run: requestsFitLimits}, {run: amountsAreWhole}, {claimsAreUsedOnce, fields{"claims"}}},
		},
		reflect.TypeFor[corev1.Container]():     {checks: []check{{hugePagesComeWithCPUOrMemory, fields{"resources"}}}},
		reflect.TypeFor[corev1.ResourceClaim](): {required: fields{"name"}, formats: formats{"request": dnsLabel}},
		reflect.TypeFor[corev1.PodResourceClaim](): {
			required: fields{"name"},
			formats:  formats{"name": dnsLabel, "resourceClaimName": dnsSubdomain, "resourceClaimTemplateName": dnsSubdomain},
			checks:   []check{needsOneOf("resourceClaimName", "resourceClaimTemplateName")},
		},
		podSpecModel: {formats: formats{"overhead": notNegativeQuantity}, keyFormats: formats{"overhead": resourceName}, checks: []check{
			{overheadIsLikeLimits, fields{"overhead"}},
			{podResourcesAreSupported, fields{"resources"}},
			{podHugePagesComeWithCPUOrMemory, fields{"resources"}},
			{limitsFitThePod, fields{"resources"}},
			{requestsFitThePod, fields{"resources", "restartPolicy"}},
			{usedClaimsExist, fields{"resources", "resourceClaims"}},
			distinct("resourceClaims", "name"),
		}},
	}
}

func isHugePages(name string) bool { return strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) }

// isExtended reports whether a resource is a device or the like, which Kubernetes only counts.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
}

func canOvercommit(name string) bool { return !isExtended(name) && !isHugePages(name) }

func resourceName(scalar *jsontree.Node) string {
	name := scalar.Text()
	switch {
	case isExtended(name) && strings.HasPrefix(name, corev1.DefaultResourceRequestsPrefix):
		return "the name of a resource cannot start with " + corev1.DefaultResourceRequestsPrefix
	case strings.Contains(name, "/") || isHugePages(name):
		return qualifiedName(scalar)
	default:
		return oneOf("cpu", "memory", "ephemeral-storage")(scalar)
	}
}

func requestsFitLimits(requirements *value) {
	for _, request := range requirements.get("requests").entries() {
		limit := requirements.get("limits", request.key)
		comparison := request.quantity().Cmp(*limit.quantity())
		if !canOvercommit(request.key) {
			if comparison != 0 || !limit.present() {
				request.refuse("must equal its limit, since this resource cannot be overcommitted", limit)
			}
		} else if comparison > 0 && limit.present() {
			request.refuse("cannot be more than its limit", limit)
		}
	}
}

func amountsOf(requirements *value) []*value {
	return slices.Concat(requirements.get("limits").entries(), requirements.get("requests").entries())
}

func overheadIsLikeLimits(pod *value) {
	overhead := pod.get("overhead")
	refuseFractions(overhead.entries())
	if !overhead.get("cpu").present() && !overhead.get("memory").present() {
		refuseLoneHugePages(overhead.entries())
	}
}

func amountsAreWhole(requirements *value) { refuseFractions(amountsOf(requirements)) }

func requireWholeNumber(amount *value) {
	if amount.quantity().MilliValue()%1000 != 0 {
		amount.refuse("must be a whole number")
	}
}

func refuseFractions(amounts []*value) {
	for _, amount := range amounts {
		if isExtended(amount.key) {
			requireWholeNumber(amount)
		}
		if size, ok := strings.CutPrefix(amount.key, corev1.ResourceHugePagesPrefix); ok {
			page, _ := kubeschema.ParseQuantity(jsontree.NewString(size))
			if page.Sign() <= 0 || amount.quantity().Value()%page.Value() != 0 {
				amount.refuse("must be a whole number of pages")
			}
		}
	}
}

// hasCPUOrMemory is asked of a container or of a pod's spec.
func hasCPUOrMemory(holder *value) bool {
	return requestOf(holder, "cpu").present() || requestOf(holder, "memory").present()
}

func hugePagesComeWithCPUOrMemory(holder *value) {
	if !hasCPUOrMemory(holder) {
		refuseLoneHugePages(amountsOf(holder.get("resources")))
	}
}

func refuseLoneHugePages(amounts []*value) {
	for _, amount := range amounts {
		if isHugePages(amount.key) {
			amount.refuse("needs a request or a limit of cpu or memory beside it")
		}
	}
}

func podHugePagesComeWithCPUOrMemory(pod *value) {
	// A Pod with limits gets the sums of its containers' requests as its own, and those
	// count. A built-in template does not get them, and is validated as it is written.
	getsRequests := (isPod(pod) || !pod.report.kind.Builtin) && pod.get("resources", "limits").present()
	if !getsRequests || !slices.ContainsFunc(containersOf(pod), hasCPUOrMemory) {
		hugePagesComeWithCPUOrMemory(pod)
	}
}

// claimsAreUsedOnce lets a container use several requests of one claim, unless it uses the whole claim too.
func claimsAreUsedOnce(requirements *value) {
	claims := requirements.get("claims").items()
	usedWhole := map[string]bool{}
	for _, claim := range claims {
		if claim.get("request").blank() {
			usedWhole[claim.get("name").text()] = true
		}
	}
	use := func(claim *value) string {
		name := claim.get("name").text()
		if usedWhole[name] {
			return name
		}
		return name + "/" + claim.get("request").text()
	}
	for _, pair := range repeats(claims, use) {
		pair.second.refuse("is used twice", pair.first)
	}
}

func podResourcesAreSupported(pod *value) {
	pod.get("resources", "claims").forbid("cannot be set for a whole pod")
	for _, amount := range amountsOf(pod.get("resources")) {
		if amount.key != "cpu" && amount.key != "memory" && !isHugePages(amount.key) {
			amount.refuse("a whole pod can have only cpu, memory and huge pages")
		}
	}
}

func limitsFitThePod(pod *value) {
	for _, podLimit := range pod.get("resources", "limits").entries() {
		for _, limit := range each(pod.get(kubeschema.AppContainers).items(), "resources", "limits", podLimit.key) {
			if limit.quantity().Cmp(*podLimit.quantity()) > 0 {
				limit.refuse("cannot be more than the pod's limit", podLimit)
			}
		}
	}
}

// requestOf returns a request, or else the limit that the API server takes it from.
func requestOf(holder *value, name string) *value {
	if request := holder.get("resources", "requests", name); request.present() {
		return request
	}
	return holder.get("resources", "limits", name)
}

func requestsFitThePod(pod *value) {
	checked := map[string]bool{}
	for _, amount := range amountsOf(pod.get("resources")) {
		if !checked[amount.key] {
			checked[amount.key] = true
			requestsFit(pod, requestOf(pod, amount.key))
		}
	}
}

// requestsFit checks one resource against the pod's budget for it. App containers
// and sidecars run together, and an init container beside the sidecars before it.
func requestsFit(pod, budget *value) {
	// The reason says whether the budget is the pod's requests or its limits. The API server
	// refuses a template only for the first, so an old problem with the limits must not
	// hide a new one with the requests.
	reason := "the containers would request more than the " + budget.parent.key + " of the whole pod"
	var together []*value
	var sidecars resource.Quantity
	for _, container := range containersOf(pod) {
		request := requestOf(container, budget.key)
		if !request.present() {
			continue
		}
		if roleOf(container) != kubeschema.RoleInit {
			together = append(together, request)
			sidecars.Add(*request.quantity())
			continue
		}
		needed := request.quantity()
		needed.Add(sidecars)
		if needed.Cmp(*budget.quantity()) > 0 {
			request.refuse(reason, append([]*value{budget}, together...)...)
		}
	}
	size := func(v *value) int64 { return v.quantity().MilliValue() }
	for _, request := range overflow(together, size(budget), size) {
		request.refuse(reason, budget)
	}
}

func usedClaimsExist(pod *value) {
	declared := byText(each(pod.get("resourceClaims").items(), "name"))
	for _, container := range containersOf(pod) {
		for _, name := range each(container.get("resources", "claims").items(), "name") {
			if declared[name.text()] == nil {
				name.refuse("the pod has no resource claim of this name")
			}
		}
	}
}
