//go:build e2e

package e2e

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listCompletions types code into the last cell, presses Tab, and returns the names that JupyterLab offers.
func (l lab) listCompletions(code string) (names []string) {
	l.t.Helper()
	l.evaluate(`panel.content.activeCellIndex = cells.length - 1, panel.content.mode = "edit",
		panel.content.activeCell.model.sharedModel.setSource(""), panel.content.activeCell.editor.focus()`)
	require.NoError(l.t, l.page.InsertText(code))
	require.NoError(l.t, l.page.Keyboard.Type(input.Tab))
	const items = `[...document.querySelectorAll(".jp-Completer-match")].filter(item => item.checkVisibility())`
	l.waitUntil(items + ".length")
	for _, name := range l.evaluate(items + ".map(item => item.textContent)").Arr() {
		names = append(names, name.Str())
	}
	require.NoError(l.t, l.page.Keyboard.Type(input.Escape))
	l.waitUntil("!" + items + ".length")
	return names
}

func TestTabCompletesVariablesAndPackages(t *testing.T) {
	l := openNotebook(t, writeNotebook(t, `run := must(widgets.Train(`+smallExperiment+`))`, ""))
	l.runCell(0)
	l.waitForText(0, "Trained in")
	l.waitForIdle()
	assert.Contains(t, l.listCompletions("run."), "Cell")
	assert.ElementsMatch(t, []string{"Train", "TrainAll", "TrainWith"}, l.listCompletions("widgets.T"))
}
