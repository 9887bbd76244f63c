package simdbackend

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// debugEnvVar names the environment variable that logs each compilation to standard error: 1 logs one
// line for each graph, and 2 adds one line for each step.
const debugEnvVar = "DEEPUQ_SIMD_DEBUG"

// debugLogger reports the result of each compilation.
type debugLogger struct {
	output     io.Writer
	listsSteps bool
}

func newDebugLogger() debugLogger {
	level := os.Getenv(debugEnvVar)
	if level == "" || level == "0" {
		return debugLogger{output: io.Discard}
	}
	return debugLogger{output: os.Stderr, listsSteps: level == "2"}
}

func (l debugLogger) logFallback(graphName string, reason error) {
	fmt.Fprintf(l.output, "simdbackend: %s falls back to the plain Go backend: %v\n", graphName, reason)
}

func (l debugLogger) logCompilation(graphName string, e *executable, steps []*step) {
	var message strings.Builder // Graphs compile concurrently, so each is logged with one write.
	fmt.Fprintf(&message, "simdbackend: %s compiled for %s: %d steps, %d KiB arena, inputs %v\n",
		graphName, e.backend.set.name, len(steps), floatBytes*e.arenaSize/1024, e.inputShapes)
	if l.listsSteps {
		for i, s := range steps {
			fmt.Fprintf(&message, "%6d  %s\n", i, s.description)
		}
	}
	fmt.Fprint(l.output, message.String())
}
