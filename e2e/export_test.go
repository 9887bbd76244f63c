//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gallerySources shows one figure in each cell, by every means there is, and a table.
var gallerySources = []string{
	`run := must(widgets.Train(` + smallExperiment + `))
	widgets.SigmaExplorer(run)`,
	`widgets.BetaExplorer(nil)`,
	`widgets.DataExplorer()`,
	`widgets.Playground(` + smallExperiment + `)`,
	`widgets.Show(figure.SigmaAl(run), figure.Table{Header: []string{"Name", "σ_al"}, Rows: [][]string{{"x", "0.5"}}})`,
}

// exportHTML exports the notebook through JupyterLab's dialog, and opens the result in a new page.
func (l lab) exportHTML(sanitize bool) lab {
	l.t.Helper()
	l.evaluate(`window.exportURL = null, window.open = url => { window.exportURL = url },
		void jupyterapp.commands.execute("notebook:export-to-format", {format: "html"})`)
	const checkbox = `document.querySelector(".jp-Dialog input[type=checkbox]")`
	l.waitUntil(checkbox + ".checked") // Sanitizing is the default.
	l.evaluate(checkbox+".checked = args[0]", sanitize)
	l.acceptDialog()
	l.waitUntil("window.exportURL")
	document := l.evaluate("(await fetch(window.exportURL)).text()").Str()
	export := openPage(l.t)
	require.NoError(l.t, export.page.SetDocumentContent(document))
	return export
}

// assertOneFigurePerCell checks that every cell of gallerySources shows exactly one image, and no markup as text.
func (l lab) assertOneFigurePerCell() {
	l.t.Helper()
	for cell := range gallerySources {
		l.waitUntil("findImages(args[0]).length === 1", cell)
		assert.NotRegexp(l.t, `[<>{}]|Loading widget|Error`, l.readText(cell))
	}
}

// assertPrecomputedControlsWork uses the controls of the first two cells of gallerySources.
func (l lab) assertPrecomputedControlsWork() {
	l.t.Helper()
	const viewMenu = 4
	l.pressKeys(0, menuSelector, viewMenu, input.ArrowDown)
	l.waitForFigure(0, "The ensemble")
	l.pressKeys(1, "input", 0, input.ArrowRight)
	l.waitForFigure(1, "β = 0.6")
}

func TestExportHasEveryFigureAndNoMarkup(t *testing.T) {
	l := openNotebook(t, writeNotebook(t, gallerySources...))
	l.executeCommand("notebook:run-all-cells")
	l.waitForText(4, "Name")
	l.waitForIdle()
	l.assertOneFigurePerCell()
	l.assertPrecomputedControlsWork()

	sanitized := l.exportHTML(true)
	sanitized.assertOneFigurePerCell()
	assert.Contains(t, sanitized.readText(4), "Name  σ_al")

	unsanitized := l.exportHTML(false)
	unsanitized.assertPrecomputedControlsWork()
	unsanitized.assertOneFigurePerCell()
}

func TestHeadlessExecutionSavesStaticImages(t *testing.T) {
	path := writeNotebook(t, gallerySources...)
	require.NoError(t, jupyter.Execute(t.Context(), path, true, os.Stderr))
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(saved), "jupyter.widget")

	l := openNotebook(t, path) // The notebook is untrusted, so no script runs.
	l.assertOneFigurePerCell()
	l.waitForText(0, "Run this cell or trust the notebook")
	l.waitForText(2, "Static output for Amplitude = 0.007")

	l.executeCommand("notebook:trust")
	l.acceptDialog()
	l.evaluate("panel.sessionContext.shutdown()")
	l.assertPrecomputedControlsWork()
	l.assertOneFigurePerCell()
}
