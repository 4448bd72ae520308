// Command bench measures kubegraft serve from outside, beside a hand-written
// webhook, and prints the tables of docs/performance.md. It needs Linux.
//
//	go run ./test/bench [-rounds N] [-round DURATION] [speed|rules|scaling|memory|bursts|neighbours|lookups]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

// bench holds the settings of one run.
type bench struct {
	binary  string
	gogc    string
	rounds  int
	round   time.Duration
	clients int
	// dir holds the certificate and the rule files.
	dir string
}

type section struct {
	name string
	run  func(*bench, context.Context) error
}

var sections = []section{
	{"speed", (*bench).speed},
	{"rules", (*bench).idleRules},
	{"scaling", (*bench).scaling},
	{"memory", (*bench).memory},
	{"bursts", (*bench).bursts},
	{"neighbours", (*bench).neighbours},
	{"lookups", (*bench).lookups},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(os.Args) == 4 && os.Args[1] == baselineCommand {
		err = serveBaseline(ctx, os.Args[2], os.Args[3])
	} else {
		err = run(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	var b bench
	flag.StringVar(&b.binary, "binary", "", "the kubegraft to measure (default: build the checkout)")
	flag.StringVar(&b.gogc, "gogc", "", "GOGC for kubegraft alone (default: it paces the collector itself)")
	flag.IntVar(&b.rounds, "rounds", 25, "rounds for each server and review")
	flag.DurationVar(&b.round, "round", 100*time.Millisecond, "the length of a round")
	flag.IntVar(&b.clients, "clients", 4, "connections, each with one request in flight")
	flag.Parse()
	if b.rounds < 1 || b.round <= 0 || b.clients < 1 {
		return errors.New("-rounds, -round and -clients must be above zero")
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if b.binary == "" {
		if b.binary, err = tools.Build(ctx, testenv.Path(".")); err != nil {
			return err
		}
	}
	if b.dir, err = os.MkdirTemp("", "kubegraft-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.writeCertificate(); err != nil {
		return err
	}
	if err := b.describe(); err != nil {
		return err
	}
	for _, s := range chosen {
		if err := s.run(&b, ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func choose(names []string) ([]section, error) {
	if len(names) == 0 {
		return sections, nil
	}
	var chosen []section
	for _, name := range names {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("%q is not speed, rules, scaling, memory, bursts, neighbours or lookups", name)
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}

func (b *bench) describe() error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return err
	}
	cpus, err := proc.CPUInfo()
	if err != nil {
		return err
	}
	fmt.Printf("%d cores of %s, %s/%s, %s; %d clients, %d rounds of %v.\n", runtime.NumCPU(), cpus[0].ModelName,
		runtime.GOOS, runtime.GOARCH, runtime.Version(), b.clients, b.rounds, b.round)
	return nil
}

func printHeader(columns ...string) {
	fmt.Println()
	printRow(columns...)
	printRow(slices.Repeat([]string{"---"}, len(columns))...)
}

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f", a.Seconds()/b.Seconds()) }

func mebibytes(bytes uint64) string { return fmt.Sprintf("%.0f MiB", float64(bytes)/(1<<20)) }
