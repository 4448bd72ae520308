package discovery

import (
	"bufio"
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
)

// gatesPeriod is long because a gate changes only when an API server restarts,
// and because the only place that tells of one is its megabytes of metrics.
const gatesPeriod = 5 * time.Minute

// featureGates is what was last learnt of an API server's feature gates.
type featureGates struct {
	disabled sets.Set[string]
	askedAt  time.Time
	failing  bool
}

// refresh only logs a failure, and only the first of a row. Many users, and some
// control planes, allow no reading of metrics, and all else works without them.
func (g *featureGates) refresh(ctx context.Context, client rest.Interface) {
	if time.Since(g.askedAt) < gatesPeriod {
		return
	}
	g.askedAt = time.Now()
	disabled, err := readDisabledGates(ctx, client)
	if err == nil {
		g.disabled = disabled
		g.failing = false
		return
	}
	if !g.failing {
		logr.FromContextOrDiscard(ctx).Info("Could not learn which feature gates are off from the API server's metrics", "cause", err.Error())
	}
	g.failing = true
}

var disabledGate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^kubernetes_feature_enabled\{.*\bname="(\w+)".*\} 0$`)
})

// readDisabledGates goes line by line, since Prometheus' parser would hold all the metrics at once.
func readDisabledGates(ctx context.Context, client rest.Interface) (sets.Set[string], error) {
	metrics, err := client.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer metrics.Close()
	disabled := sets.New[string]()
	lines := bufio.NewScanner(metrics)
	for lines.Scan() {
		if match := disabledGate().FindSubmatch(lines.Bytes()); match != nil {
			disabled.Insert(string(match[1]))
		}
	}
	return disabled, lines.Err()
}
