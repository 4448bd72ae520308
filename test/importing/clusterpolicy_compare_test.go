package importing_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A comparison is how the rules that were imported from a policy fared beside Kyverno.
type comparison struct {
	rules, refusal string
	// changed counts the objects that both tools change, with the same result or an allowed difference.
	changed int
	// kyvernoFailed and kyvernoInvalid count those for which Kyverno has no result to compare with.
	kyvernoFailed, kyvernoInvalid int
	shown                         map[difference]int
	// mismatches has a text for each object that differs, and for each difference that the rules do not tell of.
	mismatches []string
}

func compareWithKyverno(t *testing.T, policy string, in inputs, allowed differences) comparison {
	t.Helper()
	c := comparison{shown: map[difference]int{}}
	c.rules, c.refusal = importPolicy(t, policy)
	if c.refusal != "" {
		return c
	}
	exact, refusal := importPolicy(t, policy, "--templates")
	if refusal != "" {
		t.Fatalf("only with --templates is the policy refused:\n%s", refusal)
	}
	theirs, ours := runKyverno(t, policy, in), applyRules(t, exact, in)

	var differing []int
	var differingObjects []object
	for i, sent := range in.objects {
		switch {
		case theirs[i].failure != "":
			c.kyvernoFailed++
		case ours[i].failure != "" || storedDiff(theirs[i].object, ours[i].object) != "":
			differing, differingObjects = append(differing, i), append(differingObjects, sent)
		case storedDiff(sent, ours[i].object) != "":
			c.changed++
		}
	}
	alone := kyvernoOnItemsAlone(t, policy, in, differingObjects, allowed[eachItemAlone])
	var respelled []result
	if _, ok := allowed[oneDockerHub]; ok && strings.Contains(policy, "images.") {
		respelled = kyvernoWithOneDockerHub(t, policy, in)
	}
	for n, i := range differing {
		r := reconciler{allowed: allowed, alone: alone[n], shown: map[difference]bool{}}
		diff := c.judge(t, r, in.objects[i], theirs[i], ours[i])
		if diff != "" && respelled != nil && respelled[i].failure == "" {
			r.shown = map[difference]bool{oneDockerHub: true}
			diff = c.judge(t, r, withOneDockerHub(t, in.objects[i]), respelled[i], result{withOneDockerHub(t, ours[i].object), ours[i].failure})
		}
		if diff != "" {
			c.addMismatch(i, in.objects[i], "Kyverno gives "+diff)
		}
	}
	for _, d := range slices.Sorted(maps.Keys(c.shown)) {
		if !strings.Contains(commentsIn(exact), noteFor[d]) || !strings.Contains(commentsIn(c.rules), noteFor[d]) {
			c.mismatches = append(c.mismatches, fmt.Sprintf("%d objects show %s, but no comment says %q", c.shown[d], d, noteFor[d]))
		}
	}
	if c.rules != exact {
		c.compareWhatPodsGet(t, policy, exact, in, theirs)
	}
	return c
}

// judge counts a pair of results that differ in an allowed way, or else returns how they differ.
func (c *comparison) judge(t *testing.T, r reconciler, sent object, theirs, ours result) string {
	t.Helper()
	got := asStored(ours.object)
	promised := r.value("", asStored(sent), asStored(theirs.object), got).(object)
	diff := strings.Join(diffLines("", promised, got), "\n")
	if ours.failure != "" {
		diff = "a result, but " + ours.failure + "\n" + diff
	}
	if diff == "" {
		for d := range r.shown {
			c.shown[d]++
		}
		if storedDiff(sent, ours.object) != "" {
			c.changed++
		}
		return ""
	}
	if _, isAllowed := r.allowed[noRootThatCannotStart]; isAllowed && differsByRoot(c.rules, promised, ours) {
		c.shown[noRootThatCannotStart]++
		return ""
	}
	// What Kyverno gives an item alone may be refused too, as a request is that exceeds the container's limit.
	refused := dryRunCreate(t, theirs.object) != nil || r.shown[eachItemAlone] && dryRunCreate(t, promised) != nil
	if refused && dryRunCreate(t, ours.object) == nil {
		c.kyvernoInvalid++
		return ""
	}
	return diff
}

// compareWhatPodsGet checks the rules that import has moved to Pods against those that it leaves in the templates,
// which have been compared with Kyverno. Either way, a workload's Pods then go through the rules for Pods.
func (c *comparison) compareWhatPodsGet(t *testing.T, policy, exact string, in inputs, theirs []result) {
	t.Helper()
	inTemplates, inPods := applyRules(t, exact, in, "--pods"), applyRules(t, c.rules, in, "--pods")
	named := hintsFrom(parseObjects(t, policy)).words
	for i, sent := range in.objects {
		// In a cluster, a policy for Jobs reaches a CronJob's Pods through its Jobs, which --pods does not make.
		kind := accessors(sent).GetKind()
		throughChild := !named[kind] && (kind == "CronJob" && named["Job"] || kind == "Deployment" && named["ReplicaSet"])
		if throughChild || theirs[i].failure != "" || inTemplates[i].failure != "" {
			continue
		}
		diff := storedDiff(inTemplates[i].object, inPods[i].object)
		if diff != "" || inPods[i].failure != "" {
			c.addMismatch(i, sent, strings.TrimSpace("under apply --pods, --templates gives "+diff+"\n"+inPods[i].failure))
		}
	}
}

func (c *comparison) addMismatch(index int, sent object, diff string) {
	name := objectID(sent)
	if index < *seeds {
		name = fmt.Sprintf("seed %d, %s", *firstSeed+index, name)
	}
	c.mismatches = append(c.mismatches, fmt.Sprintf("%s: %s\nsent: %s", name, strings.TrimSpace(diff), compactJSON(sent)))
}

var yamlComment = regexp.MustCompile(`(?m)(?:^|\s)#( .*)`)

// commentsIn joins the comments on one line, so that it does not matter where they wrap.
func commentsIn(rules string) string {
	var text strings.Builder
	for _, match := range yamlComment.FindAllStringSubmatch(rules, -1) {
		text.WriteString(match[1])
	}
	return text.String()
}
