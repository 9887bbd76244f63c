package widgets

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/figure"
)

func TestInteractRedrawsWithSelectedValues(t *testing.T) {
	recorder := newRecordingDisplay(t)
	explorer := openLiveExplorer(t, func() {
		Interact(func(sigma float64, name string, isLog bool) figure.Figure {
			return plotLine(fmt.Sprint(sigma, " ", name, " ", isLog))
		}, Slider("σ", 0.01, 0.2), Menu("Name", "a", "b"), Checkbox("Log"))
	})
	assert.Contains(t, explorer.request.Frame.Image.AltText, "0.105 a false")
	assert.Contains(t, string(explorer.setControls(90, 1, 1).Image.Data), "0.1 b true")

	require.Len(t, recorder.outputs, 1)
	assert.Equal(t, "model", recorder.outputs[0].modelID)
	assert.NotNil(t, recorder.outputs[0].figure)
	assert.Empty(t, recorder.outputs[0].html)
}

func TestInteractShowsPrintedAndShownValues(t *testing.T) {
	newRecordingDisplay(t)
	explorer := openLiveExplorer(t, func() {
		Interact(func(n int) int {
			fmt.Println("<b>printed", n)
			Show(plotLine("first"), plotLine("second"))
			return 100 * n
		}, Slider("n", 0, 5))
	})
	frame := explorer.setControls(4)
	assert.Equal(t, "<pre>&lt;b&gt;printed 4</pre><pre>400</pre>", frame.HTML)
	assert.Regexp(t, "first.*second", frame.Image.AltText)
}

func TestInteractSurvivesFailingCalls(t *testing.T) {
	newRecordingDisplay(t)
	explorer := openLiveExplorer(t, func() {
		Interact(func(n int) (figure.Figure, error) {
			switch n {
			case 1:
				return figure.Figure{}, errors.New("returned error")
			case 2:
				panic("bad setting")
			case 3:
				Interact(func(int) {}, Slider("nested", 0, 1))
			}
			return plotLine("valid"), nil
		}, Slider("n", 0, 3).StartAt(0))
	})
	for i, expected := range []string{"returned error", "panic: bad setting", "cannot be created inside"} {
		explorer.sendEvent("", i+1)
		assert.Nil(t, explorer.waitForStatus(expected).Frame)
	}
	assert.Contains(t, explorer.setControls(0).Image.AltText, "valid")
}

func TestInteractReportsSlowCalls(t *testing.T) {
	newRecordingDisplay(t)
	release := make(chan struct{})
	explorer := openLiveExplorer(t, func() {
		Interact(func(blocks bool) {
			if blocks {
				<-release
			}
		}, Checkbox("Block"))
	})
	explorer.sendEvent("", 1)
	assert.Nil(t, explorer.waitForStatus("Computing").Frame)
	close(release)
}

func TestInteractWithoutKernelShowsStaticOutput(t *testing.T) {
	recorder := newRecordingDisplay(t)
	Interact(plotLine, Menu("Title", "first", "second"))
	require.Len(t, recorder.outputs, 2)
	assert.Contains(t, recorder.outputs[0].figure.AltText(), "first")
	assert.Empty(t, recorder.outputs[0].modelID)
	assert.Contains(t, recorder.outputs[1].text, "Static output for Title = first.")
}

func TestInteractRejectsInvalidArguments(t *testing.T) {
	slider := Slider("x", 0, 2)
	for expected, call := range map[string]func(){
		"not a value of type int":        func() { Interact(3, slider) },
		"must be a non-nil function":     func() { Interact((func(int))(nil), slider) },
		"has 2 parameters for 1 control": func() { Interact(func(_, _ int) {}, slider) },
		"must not be variadic":           func() { Interact(func(...int) {}, slider) },
		`control "x"`:                    func() { Interact(func(string) {}, slider) },
		"x = 1: first call":              func() { Interact(func(int) error { return errors.New("first call") }, slider) },
	} {
		recorder := newRecordingDisplay(t)
		call()
		assert.ErrorContains(t, recorder.err, expected)
		assert.Empty(t, recorder.outputs)
	}
}
