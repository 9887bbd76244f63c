// Package cellruntime supports the programs that the kernel generates from notebook cells. It is not for other use.
//
// It restores and saves variables, formats the last expression, and reports failures to the kernel.
// It imports nothing from the library, so that a cell which does not use the library does not link it.
package cellruntime

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

// Config describes one execution of a cell.
type Config struct {
	// PathPrefix starts the paths of the execution's files.
	PathPrefix string
	// AllowInput is true if the front end can prompt for input.
	AllowInput bool
}

// Restorer registers types and symbols, and calls [Restore]. Package initialization does not follow references through
// an interface, so it runs before the initializers of the variables that it refers to.
type Restorer interface{ Restore() }

var (
	config Config
	report = cellreport.Report{Bindings: map[string]int{}, Rejected: map[string]cellreport.Rejection{}}
)

// Start must initialize the program's first package-level variable.
func Start(cellConfig Config, restorer Restorer) struct{} {
	config = cellConfig
	writeFile(cellreport.StartedSuffix, nil)
	restorer.Restore()
	if len(report.Rejected) > 0 {
		exitWithFailure(&cellreport.Failure{Name: "VariableError"})
	}
	return struct{}{}
}

// IsInputAllowed reports whether the front end can prompt for input.
func IsInputAllowed() bool { return config.AllowInput }

// Run calls the cell's statements, and exits if they panic. Otherwise it saves the variables, and serves any explorers.
func Run(statements func()) {
	callStatements(statements)
	saveVariables()
	writeReport()
	detach.AfterMain()
}

func callStatements(statements func()) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case checkError:
			exitWithFailure(&cellreport.Failure{Name: "Error", Message: recovered.Error(), Frames: captureFrames()})
		default:
			exitWithFailure(&cellreport.Failure{Name: "Panic", Message: fmt.Sprint(recovered), Frames: captureFrames()})
		}
	}()
	statements()
}

// checkError is the panic value of [Check].
type checkError struct{ error }

func (e checkError) Unwrap() error { return e.error }

// Check ends the cell if err is not nil. It panics, so that deferred calls run and a widget's callback can recover.
func Check(err error) {
	if err != nil {
		panic(checkError{err})
	}
}

// captureFrames returns the current call stack, without the frames of the Go runtime and of this package.
func captureFrames() (result []cellreport.Frame) {
	const maxFrameCount = 64
	counters := make([]uintptr, maxFrameCount)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	for hasMore := true; hasMore; {
		var frame runtime.Frame
		frame, hasMore = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.Contains(frame.Function, "/cellruntime.") {
			result = append(result, cellreport.Frame{Function: frame.Function, File: frame.File, Line: frame.Line})
		}
	}
	return result
}

func exitWithFailure(failure *cellreport.Failure) {
	report.Failure = failure
	writeReport()
	os.Exit(1)
}

func writeReport() {
	content, _ := json.Marshal(report) // A Report holds only strings and numbers.
	writeFile(cellreport.ReportSuffix, content)
}

func writeFile(suffix string, content []byte) {
	if err := os.WriteFile(config.PathPrefix+suffix, content, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, "cannot report to the kernel:", err)
		os.Exit(1)
	}
}
