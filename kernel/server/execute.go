package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellreport"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/gonb"
	"github.com/deepuq/deepuq/kernel/internal/jupyter"
	"github.com/deepuq/deepuq/kernel/internal/session"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// execution is one execute_request in progress.
type execution struct {
	executeOptions
	kernel  *kernel
	request *jupyter.Message
	client  *gonb.Client
	// ctx ends when the cell is interrupted.
	ctx       context.Context
	interrupt context.CancelFunc
	// helpText is the reply to "name?".
	helpText string
}

// helpPattern matches a cell of the form "name?" or "?name".
var helpPattern = regexp.MustCompile(`^\s*(?:\?+([\pL\pN_.]+)|([\pL\pN_.]+)\?+)\s*$`)

func (e *execution) runCell() (err error) {
	k := e.kernel
	if k.options.WaitForBuild != nil {
		if err := k.options.WaitForBuild(e.ctx, streamWriter{e}); err != nil {
			return err
		}
		k.options.WaitForBuild = nil
	}
	if e.client, err = k.startGoNB(); err != nil {
		return err
	}
	if cellsyntax.IsCellMagic(e.Code) {
		return e.runMagics(e.Code)
	}
	if match := helpPattern.FindStringSubmatch(e.Code); match != nil {
		return e.findHelp(match[1] + match[2])
	}

	k.sessionMutex.Lock()
	label := k.session.NewLabel(k.executionCount)
	k.sessionMutex.Unlock()
	cell, err := cellsyntax.Parse(label, e.Code)
	if err != nil {
		return err
	}
	programMagics, err := e.runLineMagics(cell.Magics)
	if err != nil {
		return err
	}
	if len(cell.Nodes()) == 0 && len(programMagics) == 0 && !hasMainMarker(cell) {
		return nil
	}
	program, err := e.compileWithModules(cell)
	if err != nil {
		return err
	}
	e.printWarnings(program.Warnings)
	report := cellreport.Report{}
	if program.Code != "" {
		if report, err = e.runProgram(cell, program, programMagics); err != nil {
			return err
		}
	}
	return e.commitProgram(program, report)
}

func hasMainMarker(cell *cellsyntax.Cell) bool {
	_, found := cell.FindMagic("%%", "%main", "%exec", "%test")
	return found
}

// compileWithModules compiles cell, and fetches the module of each import that no required module provides.
func (e *execution) compileWithModules(cell *cellsyntax.Cell) (*session.Program, error) {
	fetched := map[string]bool{}
	for {
		program, err := e.compileCell(cell)
		importErr, ok := errors.AsType[*typeloader.ImportError](err)
		if !ok || !importErr.IsMissing || !e.kernel.settings.autoGet || fetched[importErr.Path] {
			return program, err
		}
		fetched[importErr.Path] = true
		if err := e.runMagics("!*go get '" + strings.ReplaceAll(importErr.Path, "'", "") + "'"); err != nil {
			return nil, err
		}
	}
}

func (e *execution) compileCell(cell *cellsyntax.Cell) (program *session.Program, err error) {
	k := e.kernel
	k.sessionMutex.Lock()
	defer k.sessionMutex.Unlock()
	err = callRecovering(func() (err error) {
		program, err = k.session.Compile(e.ctx, session.Request{
			Cell:       cell,
			Build:      k.settings.newBuildConfig(e.client),
			AllowInput: e.AllowStdin,
			OnWait:     func(name string) { e.printText("stderr", "Waiting for a widget to finish computing "+name+"…\n") },
		})
		return err
	})
	return program, err
}

// runProgram has GoNB build and run program, and returns its report if it succeeds.
func (e *execution) runProgram(
	cell *cellsyntax.Cell, program *session.Program, magics []string,
) (report cellreport.Report, err error) {
	testMagic, isTest := cell.FindMagic("%test")
	if err := writeProgram(e.client.BuildDirectory, program.Code, isTest); err != nil {
		return report, err
	}
	if isTest {
		magics = append(magics, formatTestMagic(testMagic, program.TestNames))
	}
	restoreFlags, err := e.selectGoFlags(program.Code)
	if err != nil {
		return report, err
	}
	defer restoreFlags()

	// GoNB needs a cell of its own. Its build includes the program's file, which is in the same directory.
	// The empty %args clears any arguments that a request with a failing magic has left.
	code := "%args\n" + strings.Join(append(magics, "func main() { "+session.EntryFunction+"() }"), "\n")
	hasStarted := func() bool {
		_, err := os.Stat(program.PathPrefix + cellreport.StartedSuffix)
		return err == nil
	}
	output := &outputFilter{execution: e}
	failure, err := e.callGoNB(code, output.forwardOutput, hasStarted)
	if err != nil {
		return report, err
	}

	content, err := os.ReadFile(program.PathPrefix + cellreport.ReportSuffix)
	hasReport := !errors.Is(err, fs.ErrNotExist)
	if hasReport {
		if err := errors.Join(err, json.Unmarshal(content, &report)); err != nil {
			return report, fmt.Errorf("cannot read the cell's report: %w", err)
		}
	}
	switch {
	case report.Failure != nil && len(report.Rejected) > 0:
		e.kernel.sessionMutex.Lock()
		defer e.kernel.sessionMutex.Unlock()
		return report, e.kernel.session.DiscardUnreadable(report)
	case report.Failure != nil:
		return report, &failureError{*report.Failure}
	case exitPattern.MatchString(failure):
		return report, &exitError{status: failure, lastLine: output.lastErrorLine}
	case strings.HasPrefix(failure, magicErrorPrefix):
		return report, errors.New(strings.TrimPrefix(failure, magicErrorPrefix))
	case failure != "":
		return report, &buildError{failure}
	case isTest:
	case !hasStarted():
		// GoNB skips a cell, and reports success, if the signal of an earlier interrupt reaches it late.
		return report, errors.New("the cell did not start: run it again")
	case !hasReport:
		e.printWarnings([]string{"The cell exited before its end, so its changes to variables are not kept."})
	}
	output.flush()
	return report, nil
}

// writeProgram writes code into the build directory. Only a test file can declare tests.
func writeProgram(directory, code string, isTest bool) error {
	name, otherName := session.ProgramFilename, session.TestProgramFilename
	if isTest {
		name, otherName = otherName, name
	}
	return errors.Join(
		os.RemoveAll(filepath.Join(directory, otherName)),
		os.WriteFile(filepath.Join(directory, name), []byte(code), 0o600))
}

func (e *execution) commitProgram(program *session.Program, report cellreport.Report) error {
	e.kernel.sessionMutex.Lock()
	defer e.kernel.sessionMutex.Unlock()
	if err := e.ctx.Err(); err != nil {
		return err
	}
	warnings, err := e.kernel.session.Commit(program, report)
	e.printWarnings(warnings)
	if err == nil && report.Result != "" {
		e.publishOutput("execute_result", jupyter.Object{
			"execution_count": e.kernel.executionCount,
			"data":            jupyter.Object{"text/plain": report.Result},
			"metadata":        jupyter.Object{},
		})
	}
	return err
}

func (e *execution) findHelp(name string) (err error) {
	if e.helpText, err = e.kernel.inspectCode(e.ctx, name, len(name)); err == nil && e.helpText == "" {
		e.printText("stderr", name+" is not defined.\n")
	}
	return err
}

func (e *execution) listPayloads() []jupyter.Object {
	if e.helpText == "" {
		return []jupyter.Object{}
	}
	return []jupyter.Object{{"source": "page", "start": 0, "data": jupyter.Object{"text/plain": e.helpText}}}
}
