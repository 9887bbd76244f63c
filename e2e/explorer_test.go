//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	smallExperiment = `study.Cell{Data: synth.Wave, Sigma: 0.1, Members: 2, Epochs: 2}`
	// longExperiment trains for many minutes, so it is still training whenever a test stops it.
	longExperiment = `study.Cell{Data: synth.Wave, Sigma: 0.1, Members: 1, Epochs: 100000, TrainRows: 20000}`

	interactSource = `widgets.Interact(func(sigma float64, name string, isLog bool) figure.Figure {
	title := fmt.Sprint("settings ", sigma, " ", name, " ", isLog)
	return figure.Lines(figure.Axes{Title: title, LogY: isLog}, figure.Series{Y: []float64{1, sigma}})
}, widgets.Slider("σ", 0.01, 0.2).StartAt(0.099), widgets.Menu("Name", "a", "<b>"), widgets.Checkbox("Log"))`
)

func TestExplorerSurvivesReloadAndStopsAtRestart(t *testing.T) {
	// The cell's process holds this lock for as long as it exists.
	lock := flock.New(filepath.Join(t.TempDir(), "process.lock"))
	lockSource := fmt.Sprintf("check(syscall.Flock(must(syscall.Open(%q, syscall.O_CREAT, 0o600)), syscall.LOCK_EX))\n",
		lock.Path())
	isProcessGone := func() bool {
		acquired, err := lock.TryLock()
		return err == nil && acquired && lock.Unlock() == nil
	}
	l := openNotebook(t, writeNotebook(t, lockSource+interactSource, "6 * 7"))
	l.runCell(0)
	l.waitForFigure(0, "settings 0.099 a false")
	l.waitForIdle()
	assert.NotContains(t, l.readText(0), "jupyterlab_widgets")
	l.pressKeys(0, sliderSelector, 0, input.ArrowRight)
	require.NoError(t, l.findElement(0, menuSelector, 0).Select([]string{"<b>"}, true, rod.SelectorTypeText))
	l.click(0, "input[type=checkbox]", 0)
	l.waitForFigure(0, "settings 0.1 <b> true")

	l.saveAndReload()
	l.waitForFigure(0, "settings 0.1 <b> true")
	l.runCell(1)
	l.waitForText(1, "42")
	l.pressKeys(0, sliderSelector, 0, input.ArrowRight)
	l.waitForFigure(0, "settings 0.101 <b> true")

	// The second execution gets the lock only if the first one's process exits.
	l.runCell(0)
	l.waitForFigure(0, "settings 0.099 a false")
	l.waitForIdle()
	require.False(t, isProcessGone())

	l.executeCommand("notebook:restart-kernel")
	l.acceptDialog()
	assertStaticImage := func() {
		l.waitForText(0, "Static image: the kernel has restarted")
		l.waitForFigure(0, "settings 0.099 a false")
		assert.Zero(t, l.countVisible(0, sliderSelector))
	}
	assertStaticImage()
	require.Eventually(t, isProcessGone, timeout, pollInterval)
	l.waitForIdle()
	l.saveAndReload()
	assertStaticImage()

	l.runCell(0)
	l.pressKeys(0, sliderSelector, 0, input.ArrowLeft)
	l.waitForFigure(0, "settings 0.098 a false")
}

func TestTwoExplorersStayLiveBesideTrainingCell(t *testing.T) {
	l := openNotebook(t, writeNotebook(t,
		`widgets.DataExplorer()`,
		`widgets.EvidentialExplorer(nil)`,
		`run := must(widgets.Train(`+longExperiment+`))`,
		`fmt.Println("continued")`))
	l.executeCommand("notebook:run-all-cells")
	l.waitForFigure(2, "Loss")
	l.pressKeys(0, sliderSelector, 0, input.ArrowRight)
	l.waitForFigure(0, "True flux 0.72")
	l.pressKeys(1, sliderSelector, 0, input.ArrowRight)
	l.waitForFigure(1, "λ = 0.02")
	l.waitUntil(`kernel.status === "busy"`)

	l.executeCommand("notebook:interrupt-kernel")
	l.waitForText(2, "every finished epoch is saved")
	l.waitForIdle()
	assert.NotContains(t, l.readText(3), "continued")
	l.pressKeys(1, sliderSelector, 0, input.ArrowRight)
	l.waitForFigure(1, "λ = 0.03")

	l.runCell(2)
	l.waitForText(2, "resuming")
	l.executeCommand("notebook:interrupt-kernel")
	l.waitForIdle()
}

func TestPlaygroundTrainsInBackground(t *testing.T) {
	const startButton, stopButton, epochSlider = 0, 1, 2
	l := openNotebook(t, writeNotebook(t,
		`run := widgets.Playground(`+longExperiment+`)`,
		`fmt.Println("planned epochs:", run.Model.Plan.Epochs, "rows:", len(run.SigmaAleatoric))`))
	l.runCell(0)
	l.waitForText(0, "%, .* left")
	l.waitForIdle()
	l.runCell(1)
	l.waitForText(1, "Waiting")
	l.click(0, "button", stopButton)
	l.waitForText(0, "Stopped and saved")
	l.waitForText(1, "planned epochs: 100000 rows: [1-9]")

	l.pressKeys(0, sliderSelector, epochSlider, input.Home, input.ArrowRight)
	l.waitForText(0, `Epochs\s+2\s`)
	l.click(0, "button", startButton)
	l.waitForText(0, "1 × 2 epochs, trained now")
	l.runCell(1)
	l.waitForText(1, "planned epochs: 2 rows")
}

// BenchmarkRedraw reports the median and maximum time from a key press on a slider to the new figure on screen.
func BenchmarkRedraw(b *testing.B) {
	for _, explorer := range []struct{ name, source string }{
		{"Interact", interactSource},
		{"DataExplorer", "widgets.DataExplorer()"},
		{"EvidentialExplorer", "widgets.EvidentialExplorer(nil)"},
	} {
		b.Run(explorer.name, func(b *testing.B) {
			l := openNotebook(b, writeNotebook(b, explorer.source))
			l.runCell(0)
			l.findElement(0, sliderSelector, 0)
			l.waitForIdle()
			var milliseconds []float64
			for b.Loop() {
				l.evaluate(`void (window.redrawTime = new Promise(resolve => getOutput(0).addEventListener("keydown",
					event => findImages(0)[0].onload = () =>
						requestAnimationFrame(() => resolve(performance.now() - event.timeStamp)),
					{once: true, capture: true})))`)
				l.pressKeys(0, sliderSelector, 0, []input.Key{input.ArrowRight, input.ArrowLeft}[len(milliseconds)%2])
				milliseconds = append(milliseconds, l.evaluate("window.redrawTime").Num())
				time.Sleep(pollInterval) // Lets the page finish painting.
			}
			slices.Sort(milliseconds)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds[len(milliseconds)/2], "median-ms")
			b.ReportMetric(slices.Max(milliseconds), "max-ms")
		})
	}
}
