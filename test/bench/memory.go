package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
)

// strain is a load under which to read a new server's peak memory.
type strain struct {
	title   string
	reviews []review
	clients int
	// length is how long each review is repeated. If zero, a client sends it once.
	length time.Duration
}

func (b *bench) steadyLoad(title string, names ...string) strain {
	load := strain{title: title, clients: b.clients, length: time.Second}
	for _, name := range names {
		load.reviews = append(load.reviews, sample(name))
	}
	return load
}

func (b *bench) memory(ctx context.Context) error {
	withArgument := func(name, argument string) []review {
		return []review{sample(name).with(func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].Args = []string{argument}
		})}
	}
	// The API server writes "<" as six bytes, and an update has two objects.
	escaped := func(megabytes int) []review {
		return withArgument("update", strings.Repeat("<", megabytes*1_000_000/12))
	}
	printHeader("Load", "Peak resident", "Of which the program's file")
	for _, s := range []strain{
		{title: "Idle, after one review"},
		b.steadyLoad("All but `large`, without pause", "small", "typical", "update", "noop"),
		b.steadyLoad("All five, without pause", sampleNames...),
		{title: "One 12 MB update", reviews: escaped(12), clients: 1},
		{title: "16 of them at once", reviews: escaped(12), clients: 16},
		{title: "One 32 MB update", reviews: escaped(32), clients: 1},
		{title: "6 of them at once", reviews: escaped(32), clients: 6},
		{title: "100 creates of 500 kB at once", reviews: []review{objectSize(500).review}, clients: 100},
		{title: "One create of 3 MB, in list items", reviews: []review{objectSize(3000).review}, clients: 1},
		{title: "One create of 18 MB: 3 MB of control characters", reviews: withArgument("small", strings.Repeat("\x01", 3_000_000)), clients: 1},
		{title: "One create of 12 MB, in list items", reviews: []review{objectSize(12_000).review}, clients: 1},
	} {
		if err := b.printPeak(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.title, err)
		}
	}
	return nil
}

func (b *bench) printPeak(ctx context.Context, s strain) error {
	server, err := b.startKubegraft(ctx, sampleRules)
	if err != nil {
		return err
	}
	defer server.stop()
	for _, review := range s.reviews {
		t := trial{server: server, review: review}
		if err := t.run(ctx, s.clients, s.length); err != nil {
			return err
		}
	}
	status, err := server.proc.NewStatus()
	if err != nil {
		return err
	}
	printRow(s.title, mebibytes(status.VmHWM), mebibytes(status.RssFile))
	return nil
}
