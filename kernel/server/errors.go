package server

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellreport"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/gonb"
	"github.com/deepuq/deepuq/kernel/internal/jupyter"
	"github.com/deepuq/deepuq/kernel/internal/session"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// failureError is an error or a panic that the cell's program reported.
type failureError struct{ cellreport.Failure }

func (e *failureError) Error() string { return e.Message }

// exitError is a program that exited or was killed without a report.
type exitError struct {
	// status is the text of an exec.ExitError.
	status   string
	lastLine string
}

func (e *exitError) Error() string { return cmp.Or(e.lastLine, e.status) }

// buildError is the output of a go build that failed although the program passed the type check.
type buildError struct{ output string }

func (e *buildError) Error() string { return e.output }

// newErrorContent returns the content of an error reply. notebook may be nil if err is not about a cell.
func newErrorContent(err error, notebook *session.Session) jupyter.Object {
	if build, ok := errors.AsType[*buildError](err); ok {
		err = parseBuildOutput(build.output, notebook)
	}
	name := "Error"
	summary := err.Error()
	var details []string
	switch err := err.(type) { //nolint:errorlint // None of these errors is wrapped.
	case cellsyntax.Diagnostics:
		name, summary = "CompileError", err[0].String()
		for _, diagnostic := range err[1:] {
			details = append(details, diagnostic.String())
		}
	case *failureError:
		name, details = err.Name, formatFrames(err.Frames, notebook)
	case *exitError:
		name, summary = "ExitError", "the cell ended with "+err.status
		if err.status == "signal: killed" {
			summary += ", which usually means that it ran out of memory"
		}
	case *session.VariableError:
		name = "VariableError"
	case *typeloader.ImportError:
		name = "ImportError"
	}
	switch {
	case errors.Is(err, errInterrupted):
		name = "Interrupted"
	case errors.Is(err, gonb.ErrExited):
		summary += ". Variables and declarations are kept: run the cell again."
	}
	const red, reset = "\x1b[31m", "\x1b[0m"
	traceback := append([]string{red + name + reset + ": " + summary}, details...)
	return jupyter.Object{"status": "error", "ename": name, "evalue": err.Error(), "traceback": traceback}
}

// formatFrames shows the line of each frame in a cell, and the position of those in packages that the cell called.
func formatFrames(frames []cellreport.Frame, notebook *session.Session) (lines []string) {
	const maxLineCount = 12
	for _, frame := range frames {
		source := notebook.FindSource(frame.File)
		switch {
		case len(lines) == maxLineCount:
			return append(lines, "  …")
		case source != nil:
			position := fmt.Sprintf("  %s, line %d", source.Label, frame.Line)
			if function := session.DemangleFunction(frame.Function); function != "" {
				position += ", in " + function
			}
			lines = append(lines, position+":\n    "+strings.TrimSpace(source.Line(frame.Line)))
		case !strings.HasPrefix(frame.Function, "main."):
			lines = append(
				lines,
				fmt.Sprintf("  %s (%s:%d)", filepath.Base(frame.Function), filepath.Base(frame.File), frame.Line),
			)
		}
	}
	return lines
}

var compilerLinePattern = regexp.MustCompile(`(/In\[[\d.]+\]):(\d+)(?::(\d+))?: (.*)`)

func parseBuildOutput(output string, notebook *session.Session) error {
	var diagnostics cellsyntax.Diagnostics
	for line := range strings.Lines(output) {
		diagnostic := cellsyntax.Diagnostic{Message: strings.TrimSpace(line)}
		if match := compilerLinePattern.FindStringSubmatch(line); match != nil && notebook.FindSource(match[1]) != nil {
			lineNumber, _ := strconv.Atoi(match[2])
			column, _ := strconv.Atoi(match[3]) // It is 0 if it is missing.
			source := notebook.FindSource(match[1])
			diagnostic = cellsyntax.Diagnostic{Source: source, Offset: source.Offset(lineNumber, column), Message: match[4]}
		}
		if diagnostic.Message != "" && !strings.HasPrefix(line, "# ") {
			diagnostics = append(diagnostics, diagnostic)
		}
	}
	if len(diagnostics) == 0 {
		return errors.New(output)
	}
	return diagnostics
}

// callRecovering turns a panic of call into an error, so that a fault in the kernel does not lose the variables.
func callRecovering(call func() error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error of the kernel: %v\n%s", recovered, debug.Stack())
		}
	}()
	return call()
}
