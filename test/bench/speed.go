package main

import (
	"context"
	"errors"
	"fmt"
)

// speed compares kubegraft with the baseline on each sample.
func (b *bench) speed(ctx context.Context) error {
	kubegraft, err := b.startKubegraft(ctx, sampleRules)
	if err != nil {
		return err
	}
	defer kubegraft.stop()
	handWritten, err := b.startBaseline(ctx)
	if err != nil {
		return err
	}
	defer handWritten.stop()

	printHeader("Review", "Server", "CPU a request", "Share", "p50", "p99", "Requests a second", "Peak resident so far")
	for _, name := range sampleNames {
		ours := &trial{server: kubegraft, review: sample(name)}
		theirs := &trial{server: handWritten, review: ours.review}
		if err := b.alternate(ctx, ours, theirs); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		title := fmt.Sprintf("`%s`, %d kB", name, (len(ours.review.text)+500)/1000)
		if err := errors.Join(
			ours.print(title, "kubegraft", "**"+ratio(ours.cpuPerRequest(), theirs.cpuPerRequest())+"**"),
			theirs.print("", "baseline", ""),
		); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) print(title, server, share string) error {
	peak, err := t.server.peak()
	if err != nil {
		return err
	}
	printRow(title, server, millis(t.cpuPerRequest()), share, millis(t.percentile(50)), millis(t.percentile(99)),
		fmt.Sprintf("%.0f", t.perSecond()), mebibytes(peak))
	return nil
}
