//go:build install

package install

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests install the project for real, in each way that docs/install.md gives. Run them with make test-install.

// trainAndShow is the body of a main function that uses the library from end to end.
const trainAndShow = `
run := must(study.Train(study.Cell{Data: synth.Lines, Sigma: 0.1, Members: 1, Epochs: 1, TrainRows: 200}))
widgets.Show(figure.SigmaAl(run))
`

// explicitImports is what trainAndShow needs outside our kernel.
const explicitImports = `
import (
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/widgets"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
`

// The flags of go mod edit that point to a checkout. With the requirement, Go asks no proxy about deepuq.
const (
	requireDeepUQ = "-require=github.com/deepuq/deepuq@v0.0.0"
	replaceDeepUQ = "-replace=github.com/deepuq/deepuq="
)

// machine is a user with an empty home directory, who has Go, its caches and JupyterLab.
type machine struct {
	*testing.T
	dirs    layout
	home    string
	jupyter Jupyter
	// repository is a git repository of the working tree, which the test may delete.
	repository string
}

func newMachine(t *testing.T) machine {
	jupyter, err := EnsureJupyter(t.Context(), t.Output())
	require.NoError(t, err)
	m := machine{T: t, jupyter: jupyter, repository: filepath.Join(t.TempDir(), "deepuq")}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		t.Setenv(name, m.runProgram(".", "go", "env", name))
	}
	files := m.runProgram("../..", "git", "ls-files", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(files, "\n") {
		if _, err := os.Stat(filepath.Join("../..", name)); err == nil {
			writeExecutable(t, filepath.Join(m.repository, name), readFile(t, filepath.Join("../..", name)))
		}
	}

	setUpHome(t)
	m.home = filepath.Join(t.TempDir(), "A $User's home")
	require.NoError(t, os.Mkdir(m.home, 0o755))
	t.Setenv("HOME", m.home)
	m.dirs, err = userLayout()
	require.NoError(t, err)
	t.Setenv("PATH", os.Getenv("PATH")+":"+jupyter.Bin)
	t.Setenv("DEEPUQ_STORE", filepath.Join(m.home, "store"))
	t.Setenv("GOMLX_NO_AUTO_INSTALL", "1")

	m.runProgram(m.repository, "git", "init", "--initial-branch=main")
	m.runProgram(m.repository, "git", "add", ".")
	m.runProgram(
		m.repository,
		"git",
		"-c",
		"user.name=test",
		"-c",
		"user.email=test@example.com",
		"commit",
		"--message=test",
	)
	return m
}

func (m machine) runProgram(dir, program string, args ...string) string {
	m.Helper()
	out, err := runCommand(m.Context(), dir, nil, program, args...)
	require.NoError(m.T, err)
	return out
}

// startLab starts deepuq lab, and returns its address and a function that stops it.
func (m machine) startLab(deepuq string) (*url.URL, func()) {
	ctx, cancel := context.WithCancel(m.Context())
	m.Cleanup(cancel)
	cmd := newCommand(ctx, m.home, nil, deepuq, "lab", "--no-browser")
	cmd.Stderr = m.Output()
	out, err := cmd.StdoutPipe()
	require.NoError(m.T, err)
	require.NoError(m.T, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(m.T, err)
	address, err := url.Parse(strings.TrimSpace(line))
	require.NoError(m.T, err)
	return address, func() {
		cancel()
		err := cmd.Wait()
		assert.True(m.T, cmd.ProcessState.Success(), "deepuq lab did not stop cleanly: %v", err)
	}
}

func (m machine) getURL(address string) (status int, body string) {
	response, err := http.Get(address)
	require.NoError(m.T, err)
	defer func() { require.NoError(m.T, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	require.NoError(m.T, err)
	return response.StatusCode, string(text)
}

// writeNotebook writes a notebook of these code cells.
func (m machine) writeNotebook(cells ...string) string {
	var list []any
	for i, cell := range cells {
		list = append(list, map[string]any{
			"cell_type":       "code",
			"id":              fmt.Sprint("cell", i),
			"source":          cell,
			"metadata":        struct{}{},
			"outputs":         []any{},
			"execution_count": nil,
		})
	}
	text, err := json.Marshal(map[string]any{"cells": list, "metadata": struct{}{}, "nbformat": 4, "nbformat_minor": 5})
	require.NoError(m.T, err)
	name := filepath.Join(m.TempDir(), "test.ipynb")
	writeExecutable(m.T, name, string(text))
	return name
}

// checkInstalled checks the command, from a directory that is no checkout.
func (m machine) checkInstalled(deepuq string) {
	other := filepath.Join(m.dirs.spec, "..", "other", "kernel.json")
	writeExecutable(m.T, other, `{"argv": ["other"], "display_name": "Other", "language": "other"}`)

	address, stop := m.startLab(deepuq)
	assert.Equal(m.T, "127.0.0.1", address.Hostname())
	kernels := "http://" + address.Host + "/api/kernelspecs"
	status, _ := m.getURL(kernels)
	assert.Equal(m.T, http.StatusForbidden, status, "without the token")
	_, body := m.getURL(kernels + "?" + address.RawQuery)
	for _, expected := range []string{`"default": "deepuq"`, "Go (deepuq)", "Other"} {
		assert.Contains(m.T, body, expected)
	}
	stop()

	first := filepath.Join(m.home, "deepuq-notebooks", filepath.Base(address.Path))
	assert.Contains(m.T, readFile(m.T, first), `"cells"`)
	writeExecutable(m.T, first, "edited")
	m.runProgram(m.home, deepuq, "lab", "--setup-only")
	assert.Contains(m.T, readFile(m.T, first), "edited")

	m.checkMinimalEnvironment()
	assert.Contains(m.T, m.runProgram(m.home, deepuq, "doctor"), "cells compile against "+m.dirs.kernel)
	m.runProgram(m.home, deepuq, "kernel", "uninstall")
	assert.NoDirExists(m.T, m.dirs.spec)
	assert.FileExists(m.T, other)
	assert.FileExists(m.T, first)
	m.checkReproduce(deepuq)
}

// executeCells runs cells in a kernel, from a Jupyter with this environment, and returns the notebook.
func (m machine) executeCells(kernel string, env []string, cells ...string) string {
	cmd := exec.CommandContext(m.Context(), filepath.Join(m.jupyter.Bin, "jupyter-nbconvert"), m.writeNotebook(cells...),
		"--execute", "--to=notebook", "--stdout", "--ExecutePreprocessor.kernel_name="+kernel)
	cmd.Env, cmd.Stderr = env, m.Output()
	out, err := cmd.Output()
	require.NoError(m.T, err)
	return string(out)
}

// checkMinimalEnvironment runs cells from a Jupyter that has no Go, no network and no environment variables.
func (m machine) checkMinimalEnvironment() {
	env := []string{"HOME=" + m.home, "PATH=" + m.TempDir(), "GOPROXY=off"}
	backend := "go"
	if os.Getenv("DEEPUQ_REQUIRE_XLA") == "1" {
		backend = "xla:cpu"
	}
	output := m.executeCells(KernelName, env, trainAndShow, `
for _, t := range []reflect.Type{reflect.TypeFor[data.Set](), reflect.TypeOf(run.Cell)} {
	fmt.Println(t.PkgPath())
}
fmt.Println(runtime.Version(), "backend", must(backend.Open("`+backend+`")).Label())`, "!deepuq --help")
	for _, expected := range []string{
		"image/png", "deepuq/uqlib/data", "deepuq/uqlib/study", "-X:simd backend " + backend, "Usage: deepuq",
	} {
		assert.Contains(m.T, output, expected)
	}

	var log strings.Builder
	err := m.jupyter.Execute(m.Context(), m.writeNotebook("must(strconv.Atoi(`x`))"), false, &log)
	assert.ErrorContains(m.T, err, "did not run to its end")
	assert.Contains(m.T, log.String(), `parsing "x": invalid syntax`)
}

func (m machine) checkReproduce(deepuq string) {
	m.runProgram(
		m.home,
		deepuq,
		"reproduce",
		"--out=results",
		"--data=0d",
		"--method=der",
		"--inject=output",
		"--noise=0.1",
		"--epochs=1",
	)
	assert.Contains(m.T, readFile(m.T, filepath.Join(m.home, "results", "results.csv")), "sigma_rms")
}

func TestInstallFromArchive(t *testing.T) {
	m := newMachine(t)
	m.runProgram(
		m.repository,
		"make",
		"dist",
		"VERSION=test",
		"DISTFLAGS=",
	) // With -trimpath, Go would compile every dependency again.
	archives, err := filepath.Glob(filepath.Join(m.repository, "dist", "*.tar.gz"))
	require.NoError(t, err)
	m.runProgram(m.home, "tar", "-xzf", archives[0], "--strip-components=1")
	require.NoError(t, os.RemoveAll(m.repository))
	m.checkInstalled(filepath.Join(m.home, "deepuq"))
}

func TestInstallFromGitURL(t *testing.T) {
	m := newMachine(t)
	clone, prefix := t.TempDir(), t.TempDir()
	m.runProgram(clone, "git", "clone", "file://"+m.repository, ".")
	m.runProgram(clone, "make", "install", "PREFIX="+prefix)
	require.NoError(t, os.RemoveAll(clone))
	require.NoError(t, os.RemoveAll(m.repository))
	m.checkInstalled(filepath.Join(prefix, "bin", "deepuq"))
}

func TestInstallIntoAnotherModule(t *testing.T) {
	m := newMachine(t)
	module := t.TempDir()
	writeExecutable(
		t,
		filepath.Join(module, "main.go"),
		"package main\n"+explicitImports+"func main() {"+trainAndShow+"}\n",
	)
	m.runProgram(module, "go", "mod", "init", "example.com/mine")
	m.runProgram(module, "go", "mod", "edit", requireDeepUQ, replaceDeepUQ+m.repository)
	m.runProgram(module, "go", "get", ".")
	m.runProgram(module, "go", "run", ".")
	runs, err := os.ReadDir(os.Getenv("DEEPUQ_STORE"))
	require.NoError(t, err)
	assert.NotEmpty(t, runs)
}

func TestInstallIntoStockGoNB(t *testing.T) {
	m := newMachine(t)
	bin := t.TempDir()
	m.runProgram(m.repository, "go", "build", "-o", bin, gonbPackage)
	// The cells import what they use, so a formatter can stand in for goimports.
	gofmt := filepath.Join(m.runProgram(".", "go", "env", "GOROOT"), "bin", "gofmt")
	require.NoError(t, os.Symlink(gofmt, filepath.Join(bin, "goimports")))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	m.runProgram(m.home, "gonb", "--install", "--force_deps", "--raw_error")
	setUp := "!*go mod edit " + requireDeepUQ + " " + replaceDeepUQ + m.repository + "\n" + explicitImports
	assert.Contains(t, m.executeCells("gonb", os.Environ(), setUp+"func main() {"+trainAndShow+"}"), "image/png")
}
