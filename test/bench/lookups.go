package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/bench/baseline"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	accountNamespaces    = 100
	accountsPerNamespace = 100
	roleAnnotation       = "eks.amazonaws.com/role-arn"
	// The samples are in this namespace, and are made to run as this account.
	sampleNamespace = "shop"
	sampleAccount   = "service-0"
)

// roleSource is one way for a rule to come by the role that it writes into a pod template.
type roleSource struct {
	title, variables, value string
	// otherRules follow that rule.
	otherRules string
}

func (s roleSource) rules() string {
	const format = "%s    - {target: Pod, set: {metadata: {annotations: {role: %s}}}}\n  variables: [%s]\n%s"
	return fmt.Sprintf(format, sampleRules, s.value, s.variables, s.otherRules)
}

const (
	accountLookup = "{name: account, lookup: {kind: ServiceAccount, name: {$cel: pod.spec.serviceAccountName}}}"
	lookedUpRole  = `{$cel: "variables.account.metadata.annotations['` + roleAnnotation + `']"}`
	// holdsCache matches no review. The size of a server's heap changes what it spends on
	// collecting garbage, which would distort the cost of a hit if only one side had the cache.
	holdsCache = `---
{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: idle}, spec: {match: {kinds: [Job]},
  variables: [` + accountLookup + `], steps: [{set: {metadata: {annotations: {role: ` + lookedUpRole + `}}}}]}}
`
)

// roleSources has first the three that the others are compared with.
var roleSources = []roleSource{
	{title: "Literal, with no cache", value: roleOf(sampleAccount)},
	{title: "Literal", value: roleOf(sampleAccount), otherRules: holdsCache},
	{title: "Computed from the request", value: `{$cel: "'` + roleOf("") + `' + pod.spec.serviceAccountName"}`, otherRules: holdsCache},
	{title: "Looked up", variables: accountLookup, value: lookedUpRole},
	{
		title: "Looked up, with all annotations kept", variables: accountLookup,
		value: `{$cel: "variables.account.metadata.annotations[true ? '` + roleAnnotation + `' : '']"}`,
	},
}

func roleOf(account string) string { return "arn:aws:iam::123456789012:role/production-" + account }

// lookups measures what a cache of ServiceAccounts, and a hit in it, add to a server in a cluster.
func (b *bench) lookups(ctx context.Context) error {
	cluster, err := testenv.NewCluster(ctx, testenv.Options{CRDs: []string{testenv.MutationCRD}})
	if err != nil {
		return err
	}
	defer func() { _ = cluster.Stop() }()
	if err := createAccounts(ctx, cluster.Client); err != nil {
		return err
	}
	var servers []*server
	for _, source := range roleSources {
		server, err := b.startKubegraft(ctx, source.rules(), "--cluster", "--kubeconfig", cluster.Kubeconfig, "--lookup-kind", "ServiceAccount")
		if err != nil {
			return err
		}
		defer server.stop()
		servers = append(servers, server)
	}
	if err := printResident("once filled", servers); err != nil {
		return err
	}
	printHeader("Review", "The role is", "CPU a request", "Beside no cache", "Beside literal", "Beside computed")
	for _, name := range []string{"small", "typical"} {
		if err := b.printHitCost(ctx, name, servers); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return printResident("after the reviews", servers)
}

func (b *bench) printHitCost(ctx context.Context, name string, servers []*server) error {
	review := sample(name).with(func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.ServiceAccountName = sampleAccount
		d.Spec.Template.Spec.DeprecatedServiceAccount = sampleAccount
	})
	review.want = func(d *appsv1.Deployment) {
		baseline.Edit(d)
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "role", roleOf(sampleAccount))
	}
	var trials []*trial
	for _, server := range servers {
		trials = append(trials, &trial{server: server, review: review})
	}
	if err := b.alternate(ctx, trials...); err != nil {
		return err
	}
	for i, t := range trials {
		cpu := t.cpuPerRequest()
		printRow("`"+name+"`", roleSources[i].title, fmt.Sprintf("%d µs", cpu.Microseconds()),
			percentMore(cpu, trials[0].cpuPerRequest()), percentMore(cpu, trials[1].cpuPerRequest()), percentMore(cpu, trials[2].cpuPerRequest()))
	}
	return nil
}

func percentMore(a, b time.Duration) string {
	return fmt.Sprintf("%+.1f%%", 100*(a.Seconds()/b.Seconds()-1))
}

func printResident(when string, servers []*server) error {
	printHeader("The role is", "Resident "+when, "Added", "Peak resident", "Added")
	first, err := servers[0].proc.NewStatus()
	if err != nil {
		return err
	}
	added := func(bytes, base uint64) string {
		return fmt.Sprintf("%+.1f MiB", (float64(bytes)-float64(base))/(1<<20))
	}
	for i, server := range servers {
		status, err := server.proc.NewStatus()
		if err != nil {
			return err
		}
		printRow(roleSources[i].title, mebibytes(status.VmRSS), added(status.VmRSS, first.VmRSS), mebibytes(status.VmHWM), added(status.VmHWM, first.VmHWM))
	}
	return nil
}

func createAccounts(ctx context.Context, c client.Client) error {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range accountNamespaces {
		namespace := fmt.Sprint("team-", i)
		if i == 0 {
			namespace = sampleNamespace
		}
		group.Go(func() error {
			err := c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
			for j := 0; j < accountsPerNamespace && err == nil; j++ {
				err = createAccount(ctx, c, namespace, fmt.Sprint("service-", j))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var stored corev1.ServiceAccount
	if err := c.Get(ctx, types.NamespacedName{Namespace: sampleNamespace, Name: sampleAccount}, &stored); err != nil {
		return err
	}
	text, err := json.Marshal(stored)
	fmt.Printf("\n%d ServiceAccounts of %d bytes each.\n", accountNamespaces*accountsPerNamespace, len(text))
	return err
}

// createAccount leaves what kubectl apply of a chart's manifest would. The API server adds managedFields.
func createAccount(ctx context.Context, c client.Client, namespace, name string) error {
	account := &corev1.ServiceAccount{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name,
			Labels: map[string]string{
				"app.kubernetes.io/name": name, "app.kubernetes.io/instance": namespace + "-" + name,
				"app.kubernetes.io/version": "1.42.0", "app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "service-3.1.4",
			},
			Annotations: map[string]string{
				roleAnnotation:                   roleOf(name),
				"argocd.argoproj.io/tracking-id": strings.Join([]string{name, "/ServiceAccount", namespace + "/" + name}, ":"),
				"meta.helm.sh/release-name":      name,
				"meta.helm.sh/release-namespace": namespace,
			},
		},
		ImagePullSecrets: []corev1.LocalObjectReference{{Name: "registry-credentials"}},
	}
	manifest, err := json.Marshal(account)
	if err != nil {
		return err
	}
	account.Annotations[corev1.LastAppliedConfigAnnotation] = string(manifest)
	return c.Create(ctx, account, client.FieldOwner("kubectl-client-side-apply"))
}
