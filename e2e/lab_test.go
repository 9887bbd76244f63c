//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"
	"github.com/ysmood/gson"

	"github.com/deepuq/deepuq/kernel/install"
)

const (
	// timeout limits every wait. It is long, because a busy machine links a cell slowly.
	timeout      = 2 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// Selectors within a cell's output.
const (
	sliderSelector = ".deepuq-explorer .noUi-handle"
	menuSelector   = "select"
)

// scriptPrelude defines the names that scripts use. Cells are indexed among the code cells.
const scriptPrelude = `
	const panel = window.jupyterapp?.shell.currentWidget;
	const kernel = panel?.sessionContext?.session?.kernel;
	const cells = document.querySelectorAll(".jp-CodeCell");
	const getOutput = cell => cells[cell]?.querySelector(".jp-OutputArea");
	const findVisible = (cell, selector) =>
		[...getOutput(cell)?.querySelectorAll(selector) ?? []].filter(element => element.checkVisibility());
	const findImages = cell => findVisible(cell, "img").filter(image => image.naturalWidth > 0);`

type object = map[string]any

// lab is a notebook that is open in JupyterLab.
type lab struct {
	t    testing.TB
	page *rod.Page
}

func writeJSON(t testing.TB, path string, value any) {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, encoded, 0o600))
}

// writeNotebook writes a notebook of code cells into a new directory, and gives the test a new run store.
func writeNotebook(t testing.TB, sources ...string) (path string) {
	t.Helper()
	t.Setenv("DEEPUQ_STORE", t.TempDir())
	var cells []object
	for i, source := range sources {
		cells = append(cells, object{
			"cell_type": "code", "id": fmt.Sprint("cell", i), "source": source,
			"metadata": object{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	path = filepath.Join(t.TempDir(), "test.ipynb")
	writeJSON(t, path, object{
		"cells": cells, "nbformat": 4, "nbformat_minor": 5,
		"metadata": object{"kernelspec": object{"name": install.KernelName, "display_name": "Go", "language": "go"}},
	})
	return path
}

// openNotebook starts JupyterLab, and opens the notebook at path.
func openNotebook(t testing.TB, path string) lab {
	t.Helper()
	configDirectory := t.TempDir()
	t.Setenv("JUPYTER_CONFIG_DIR", configDirectory)
	writeJSON(t, filepath.Join(configDirectory, "jupyter_server_config.json"), object{
		"LabApp": object{
			"expose_app_in_browser": true, "extension_manager": "readonly",
			"news_url": nil, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
		},
	})
	server, err := jupyter.Start(t.Context(), install.LabOptions{Dir: filepath.Dir(path), Log: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	l := openPage(t)
	require.NoError(t, l.page.Navigate(server.URL(filepath.Base(path))))
	l.waitForKernel()
	return l
}

// openPage opens an empty page that is tall enough for JupyterLab to render every cell.
func openPage(t testing.TB) lab {
	t.Helper()
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(t, err)
	t.Cleanup(func() {
		// Page.Close would wait for an answer about unsaved changes.
		_, err := proto.TargetCloseTarget{TargetID: page.TargetID}.Call(browser)
		require.NoError(t, err)
	})
	require.NoError(t, proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call(page))
	require.NoError(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1400, Height: 3000}))
	return lab{t: t, page: page}
}

func (l lab) tryEvaluate(expression string, args ...any) (*proto.RuntimeRemoteObject, error) {
	return l.page.Timeout(timeout).Eval("async (...args) => {"+scriptPrelude+"return "+expression+"}", args...)
}

// evaluate returns the value of a JavaScript expression, which can use args and the names of scriptPrelude.
func (l lab) evaluate(expression string, args ...any) gson.JSON {
	l.t.Helper()
	result, err := l.tryEvaluate(expression, args...)
	require.NoError(l.t, err)
	return result.Value
}

// waitUntil polls a JavaScript expression until it is true. Errors, as while a page loads, count as false.
func (l lab) waitUntil(expression string, args ...any) {
	l.t.Helper()
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if result, err := l.tryEvaluate("!!("+expression+")", args...); err == nil && result.Value.Bool() {
			return
		}
	}
	content := l.evaluate(`[...document.images].map(image => image.title + image.alt + "\n").join("") +
		(panel?.node ?? document.body).innerText`)
	l.t.Fatalf("timeout waiting for %s with args %v; the page shows:\n%s", expression, args, content.Str())
}

func (l lab) waitForKernel() {
	l.t.Helper()
	l.waitUntil(`kernel.connectionStatus === "connected" && cells.length && !window.isUnloading`)
}

func (l lab) waitForIdle() {
	l.t.Helper()
	l.waitUntil(`kernel.status === "idle" &&
		[...cells].every(cell => !cell.querySelector(".jp-InputPrompt").textContent.includes("*"))`)
}

// waitForText waits until the visible text of a cell's output matches a regular expression.
func (l lab) waitForText(cell int, pattern string) {
	l.t.Helper()
	l.waitUntil("new RegExp(args[1]).test(getOutput(args[0]).innerText)", cell, pattern)
}

// waitForFigure waits until a cell shows an image whose description contains text.
func (l lab) waitForFigure(cell int, text string) {
	l.t.Helper()
	l.waitUntil("findImages(args[0]).some(image => (image.title + image.alt).includes(args[1]))", cell, text)
}

func (l lab) readText(cell int) string {
	l.t.Helper()
	return l.evaluate("getOutput(args[0]).innerText", cell).Str()
}

func (l lab) countVisible(cell int, selector string) int {
	l.t.Helper()
	return l.evaluate("findVisible(...args).length", cell, selector).Int()
}

// executeCommand starts one of JupyterLab's commands, as its menus do.
func (l lab) executeCommand(name string) {
	l.t.Helper()
	l.evaluate("void jupyterapp.commands.execute(args[0])", name)
}

func (l lab) runCell(cell int) {
	l.t.Helper()
	l.evaluate("panel.content.activeCellIndex = args[0]", cell)
	l.executeCommand("notebook:run-cell")
}

func (l lab) saveAndReload() {
	l.t.Helper()
	l.evaluate("await panel.context.save(), window.isUnloading = true")
	require.NoError(l.t, l.page.Reload())
	l.waitForKernel()
}

// acceptDialog clicks the default button of JupyterLab's dialog.
func (l lab) acceptDialog() {
	l.t.Helper()
	l.waitUntil(`document.querySelector(".jp-Dialog .jp-mod-accept")`)
	l.evaluate(`document.querySelector(".jp-Dialog .jp-mod-accept").click()`)
}

// findElement waits for the visible element with the given index among those of a cell's output that match selector.
func (l lab) findElement(cell int, selector string, index int) *rod.Element {
	l.t.Helper()
	const expression = "findVisible(args[0], args[1])[args[2]]"
	l.waitUntil(expression, cell, selector, index)
	script := "(...args) => {" + scriptPrelude + "return " + expression + "}"
	element, err := l.page.ElementByJS(rod.Eval(script, cell, selector, index))
	require.NoError(l.t, err)
	return element.Timeout(timeout)
}

func (l lab) click(cell int, selector string, index int) {
	l.t.Helper()
	require.NoError(l.t, l.findElement(cell, selector, index).Click(proto.InputMouseButtonLeft, 1))
}

func (l lab) pressKeys(cell int, selector string, index int, keys ...input.Key) {
	l.t.Helper()
	require.NoError(l.t, l.findElement(cell, selector, index).Type(keys...))
}
