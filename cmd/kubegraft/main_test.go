package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// startOnly returns a command that initialises every package of the program, and then exits.
func startOnly(tb testing.TB, environment ...string) *exec.Cmd {
	tb.Helper()
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	cmd := exec.CommandContext(tb.Context(), self, "-test.run=^$")
	cmd.Env = environment
	return cmd
}

// The test fails if package startup comes too late, or if what runs before main outgrows the heap that it allows.
func TestCollectionsBeforeMain(t *testing.T) {
	for gogc, want := range map[string]bool{"": false, "50": true} {
		trace, err := startOnly(t, "GODEBUG=gctrace=1", "GOGC="+gogc).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, trace)
		}
		if got := strings.Contains(string(trace), "gc 1 @"); got != want {
			t.Errorf("with GOGC=%q, got a collection: %t, want %t\n%s", gogc, got, want, trace)
		}
	}
}

// BenchmarkStart shows what package startup gains. That leaves the collector alone if GOGC is set.
func BenchmarkStart(b *testing.B) {
	for _, setting := range []string{"GOGC=", "GOGC=100"} {
		b.Run(setting, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cmd := startOnly(b, setting)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
