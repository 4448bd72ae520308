package server

import (
	"io"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"golang.org/x/term"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"
)

// LogLevelDebug is logr's V(1). It stops short of slog's own debug level, and no
// lower one is offered, because far below it client-go logs whole objects.
const LogLevelDebug slog.Level = -1

// SetUpLogging returns the server's logger, which writes JSON, or text to a terminal.
// It also sends the logs of the whole process the same way, those of libraries included.
func SetUpLogging(out io.Writer, level slog.Level) logr.Logger {
	handler := newLogHandler(out, level)

	// net/http reports failed handshakes to the default logger.
	slog.SetDefault(slog.New(handler))

	// The routine notes of the Kubernetes libraries would drown the server's
	// own, so they are shown only when debugging.
	libraryHandler := handler
	if level == slog.LevelInfo {
		libraryHandler = newLogHandler(out, slog.LevelError)
	}
	libraries := logr.FromSlogHandler(libraryHandler)
	controllerlog.SetLogger(libraries)
	klog.SetLogger(libraries)

	return logr.FromSlogHandler(handler)
}

func newLogHandler(out io.Writer, level slog.Level) slog.Handler {
	options := &slog.HandlerOptions{Level: level}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return slog.NewTextHandler(out, options)
	}
	return slog.NewJSONHandler(out, options)
}
