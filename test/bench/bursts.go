package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// burst is many copies of a review, sent at once on a new connection each.
type burst struct {
	title      string
	review     review
	copies     int
	namespaces int
	timeout    time.Duration
}

// bursts measures how much of the CPU goes into answers when there is more work
// than time, and how soon the other callers are told.
func (b *bench) bursts(ctx context.Context) error {
	crowded := crowdedReview()
	if len(crowded.text) >= 64<<10 {
		return fmt.Errorf("the review of 400 containers has %d bytes, which is not under 64 KiB", len(crowded.text))
	}
	printHeader("At once", "Timeout", "CPU for one", "Answered", "Shed", "Told after: median, last", "Timed out", "Rule out of time",
		"Elapsed", "Capacity: the server", "Its answers", "Peak resident")
	for _, burst := range []burst{
		{"300 of 400 containers", crowded, 300, 1, 10 * time.Second},
		{"300 of 400 containers", crowded, 300, 1, 5 * time.Second},
		{"300 of 400 containers", crowded, 300, 1, 2 * time.Second},
		{"The same, in 300 namespaces", crowded, 300, 300, 5 * time.Second},
		{"900 of 400 containers", crowded, 900, 1, 5 * time.Second},
		{"900 of `typical`", sample("typical"), 900, 1, 5 * time.Second},
	} {
		if err := b.printBurst(ctx, burst); err != nil {
			return fmt.Errorf("%s: %w", burst.title, err)
		}
	}
	return nil
}

// crowdedReview has 400 containers in under 64 KiB.
func crowdedReview() review {
	return sample("small").with(func(d *appsv1.Deployment) {
		pod := &d.Spec.Template.Spec
		for i := 1; i < 400; i++ {
			pod.Containers = append(pod.Containers, corev1.Container{
				Name:                   "web" + strconv.Itoa(i),
				Image:                  pod.Containers[0].Image,
				ImagePullPolicy:        corev1.PullIfNotPresent,
				TerminationMessagePath: corev1.TerminationMessagePathDefault,
			})
		}
	})
}

func (b *bench) printBurst(ctx context.Context, burst burst) error {
	server, err := b.startKubegraft(ctx, sampleRules)
	if err != nil {
		return err
	}
	defer server.stop()
	// The cost of one answer is measured as in the table of speeds, on a warm server.
	steady := &trial{server: server, review: burst.review}
	if err := b.alternate(ctx, steady); err != nil {
		return err
	}

	cpuBefore, err := server.cpu()
	if err != nil {
		return err
	}
	got, elapsed := burst.send(ctx, server)
	cpuAfter, cpuErr := server.cpu()
	peak, peakErr := server.peak()
	if err := errors.Join(cpuErr, peakErr, got.check(burst.review)); err != nil {
		return err
	}

	// Handshakes, the clients and work that is thrown away all count against the
	// answers. An answer can cost less in a burst, where collections are rarer, so
	// the answers are never credited with more than the server used.
	used := cpuAfter - cpuBefore
	useful := time.Duration(len(got.answered)) * steady.cpuPerRequest()
	capacity := time.Duration(runtime.NumCPU()) * elapsed
	answersShare := percent(useful, capacity)
	if useful > used {
		answersShare = "up to " + percent(used, capacity)
	}
	printRow(burst.title, burst.timeout.String(), millis(steady.cpuPerRequest()),
		strconv.Itoa(len(got.answered)), strconv.Itoa(len(got.shed)), medianAndLast(got.shed),
		strconv.Itoa(got.timedOut), strconv.Itoa(got.ruleOutOfTime),
		seconds(elapsed), percent(used, capacity), answersShare, mebibytes(peak))
	return nil
}

// send returns once every caller has been answered or has given up.
func (b burst) send(ctx context.Context, server *server) (got *tally, elapsed time.Duration) {
	var texts [][]byte
	for i := range b.copies {
		namespace := fmt.Appendf(nil, `"namespace":"shop-%d"`, i%b.namespaces)
		texts = append(texts, bytes.Replace(b.review.text, []byte(`"namespace":"shop"`), namespace, 1))
	}
	got = &tally{}
	var group sync.WaitGroup
	start := time.Now()
	for _, text := range texts {
		group.Go(func() { got.send(ctx, server, text, b.timeout) })
	}
	group.Wait()
	return got, time.Since(start)
}

// tally is what became of some reviews.
type tally struct {
	mu sync.Mutex
	// answered and shed are how long each caller waited.
	answered, shed []time.Duration
	timedOut       int
	// ruleOutOfTime counts replies that came without the edits, because the review was started too late.
	ruleOutOfTime int
	replies       map[string]bool
	err           error
}

func (t *tally) send(ctx context.Context, server *server, text []byte, timeout time.Duration) {
	sent := time.Now()
	reply, err := server.postWithin(ctx, text, timeout)
	took := time.Since(sent)

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case errors.Is(err, errShed):
		t.shed = append(t.shed, took)
	case errors.Is(err, context.DeadlineExceeded):
		t.timedOut++
	case err != nil:
		t.err = err
	case bytes.Contains(reply, []byte("over its share of the request's time")):
		t.ruleOutOfTime++
	default:
		t.answered = append(t.answered, took)
		if t.replies == nil {
			t.replies = map[string]bool{}
		}
		t.replies[string(reply)] = true
	}
}

// check fails if an answer was wrong, or a review ended in a way that the tally does not count.
func (t *tally) check(r review) error {
	return errors.Join(t.err, r.check(t.replies))
}

func medianAndLast(waits []time.Duration) string {
	if len(waits) == 0 {
		return ""
	}
	slices.Sort(waits)
	return seconds(waits[len(waits)/2]) + ", " + seconds(waits[len(waits)-1])
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

func percent(part, whole time.Duration) string {
	return fmt.Sprintf("%.0f%%", 100*part.Seconds()/whole.Seconds())
}
