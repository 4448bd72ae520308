package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// workload is a rule file and a review to send to it.
type workload struct {
	rules  string
	review review
}

// costs returns the CPU per request of each workload, on a server of its own.
func (b *bench) costs(ctx context.Context, workloads ...workload) ([]time.Duration, error) {
	var trials []*trial
	for _, w := range workloads {
		server, err := b.startKubegraft(ctx, w.rules)
		if err != nil {
			return nil, err
		}
		defer server.stop()
		trials = append(trials, &trial{server: server, review: w.review})
	}
	if err := b.alternate(ctx, trials...); err != nil {
		return nil, err
	}
	var costs []time.Duration
	for _, t := range trials {
		costs = append(costs, t.cpuPerRequest())
	}
	return costs, nil
}

// idleRules measures what rules cost when they do not match.
func (b *bench) idleRules(ctx context.Context) error {
	others := []struct{ title, match string }{
		{"kind", "{kinds: [StatefulSet, example.com/Kind#]}"},
		{"namespace", "{kinds: [Deployment], namespaces: [team-#]}"},
		{"namespace glob", `{kinds: [Deployment], namespaces: ["team-#-*"]}`},
		{"label", "{kinds: [Deployment], objectSelector: {matchLabels: {team: team-#}}}"},
	}
	three := matchingRules(3)
	workloads := []workload{three}
	for _, other := range others {
		workloads = append(workloads, workload{three.rules + annotatingRules("other", 997, other.match), three.review})
	}
	costs, err := b.costs(ctx, workloads...)
	if err != nil {
		return err
	}
	printHeader("Rules", "CPU a request", "Against 3 alone")
	printRow("3 that match", millis(costs[0]), "")
	for i, other := range others {
		printRow("and 997 for another "+other.title, millis(costs[i+1]), ratio(costs[i+1], costs[0]))
	}
	return nil
}

// scaling grows one thing at a time, tenfold twice.
func (b *bench) scaling(ctx context.Context) error {
	printHeader("What grows", "n = 10", "n = 100", "n = 1,000", "Last step")
	for _, dimension := range []struct {
		title string
		at    func(n int) workload
	}{
		{"Object of n kB", objectSize},
		{"n containers", containers},
		{"n list items merged with n others", listItems},
		{"n matching rules", matchingRules},
		{"n rules that add to one list", rulesOnOneList},
		{"n containers, with a default that stands back in each", standingBack},
		{"n mounted volumes, under `drop-host-path`", mountedVolumes},
	} {
		costs, err := b.costs(ctx, dimension.at(10), dimension.at(100), dimension.at(1000))
		if err != nil {
			return fmt.Errorf("%s: %w", dimension.title, err)
		}
		printRow(dimension.title, millis(costs[0]), millis(costs[1]), millis(costs[2]), "× "+ratio(costs[2], costs[1]))
	}
	return nil
}

func objectSize(kilobytes int) workload {
	const itemBytes = len(`{"name":"OWN_00000","value":"on"},`)
	small := sample("small")
	return workload{sampleRules, small.with(addEnv("OWN", (kilobytes*1000-len(small.text))/itemBytes))}
}

func containers(n int) workload {
	return workload{sampleRules, sample("small").with(func(d *appsv1.Deployment) {
		pod := &d.Spec.Template.Spec
		for i := 1; i < n; i++ {
			pod.Containers = append(pod.Containers, pod.Containers[0])
			pod.Containers[i].Name += strconv.Itoa(i)
		}
	})}
}

// standingBack has a rule whose mount lacks its volume, and whose annotation applies.
func standingBack(n int) workload {
	review := containers(n).review
	review.want = func(d *appsv1.Deployment) {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "mounts-0", "on")
	}
	mount := rule("mount", "{kinds: [Deployment]}", "{target: Containers, default: {volumeMounts: [{name: absent, mountPath: /absent}]}}")
	return workload{mount + annotatingRules("mounts", 1, "{kinds: [Deployment]}"), review}
}

// mountedVolumes has a hostPath among n other volumes, and the sample that removes it.
func mountedVolumes(n int) workload {
	rules, err := os.ReadFile(testenv.Path("config/samples/drop-host-path/rule.yaml"))
	utilruntime.Must(err)
	review := sample("small").with(func(d *appsv1.Deployment) {
		for i := range n {
			mountVolume(d, "v"+strconv.Itoa(i), corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
		}
		mountVolume(d, "node", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/"}})
	})
	review.want = func(d *appsv1.Deployment) {
		pod := &d.Spec.Template.Spec
		pod.Volumes = pod.Volumes[:len(pod.Volumes)-1]
		mounts := pod.Containers[0].VolumeMounts
		pod.Containers[0].VolumeMounts = mounts[:len(mounts)-1]
	}
	// The sample is for Pods, and every review here is of a Deployment.
	return workload{strings.Replace(string(rules), "kinds: [Pod]", "kinds: [Deployment]", 1), review}
}

func mountVolume(d *appsv1.Deployment, name string, source corev1.VolumeSource) {
	pod := &d.Spec.Template.Spec
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/" + name})
}

func listItems(n int) workload {
	var items strings.Builder
	for i := range n {
		fmt.Fprintf(&items, `{name: NEW_%05d, value: "on"},`, i)
	}
	review := sample("small").with(addEnv("OWN", n))
	review.want = addEnv("NEW", n)
	return workload{rule("env", "{kinds: [Deployment]}", "{target: Containers, default: {env: ["+items.String()+"]}}"), review}
}

func matchingRules(n int) workload {
	review := sample("typical")
	review.want = func(d *appsv1.Deployment) {
		for i := range n {
			metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "matching-"+strconv.Itoa(i), "on")
		}
	}
	return workload{annotatingRules("matching", n, "{kinds: [Deployment]}"), review}
}

// rulesOnOneList has n rules that each add a variable to the one container.
func rulesOnOneList(n int) workload {
	var rules strings.Builder
	for i := range n {
		step := fmt.Sprintf(`{target: Containers, default: {env: [{name: NEW_%05d, value: "on"}]}}`, i)
		rules.WriteString(rule(fmt.Sprintf("env-%05d", i), "{kinds: [Deployment]}", step))
	}
	review := sample("small")
	review.want = addEnv("NEW", n)
	return workload{rules.String(), review}
}

func addEnv(prefix string, n int) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		container := &d.Spec.Template.Spec.Containers[0]
		for i := range n {
			container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprintf("%s_%05d", prefix, i), Value: "on"})
		}
	}
}

// annotatingRules returns n rules that each give a pod an annotation of its own
// name. In match, # stands for the rule's number.
func annotatingRules(prefix string, n int, match string) string {
	var rules strings.Builder
	for i := range n {
		name := prefix + "-" + strconv.Itoa(i)
		rules.WriteString(rule(name, strings.ReplaceAll(match, "#", strconv.Itoa(i)),
			`{target: Pod, default: {metadata: {annotations: {`+name+`: "on"}}}}`))
	}
	return rules.String()
}

func rule(name, match, step string) string {
	return fmt.Sprintf("---\napiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: %s}\nspec: {match: %s, steps: [%s]}\n",
		name, match, step)
}
