package widgets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/table"
)

func TestViewsAreInformativeAndShort(t *testing.T) {
	newRecordingDisplay(t)
	run := trainRun(t, smallCell)
	testSet, err := run.TestSet()
	require.NoError(t, err)
	galaxies, err := synth.Spec{Source: synth.Galaxies, Test: 5}.Draw(synth.Test)
	require.NoError(t, err)
	longSlice := make([]float64, 100_000)
	longSlice[1], longSlice[2] = 12.5, 1.0/3
	columns, err := table.FromFloats([]string{"mass", "radius"}, longSlice, longSlice)
	require.NoError(t, err)
	type star struct {
		Name string
		Mass float64
	}

	for name, test := range map[string]struct {
		value    any
		expected string
	}{
		"long slice":   {longSlice, `\[0, 12.5, .*…`},
		"long list":    {make([]string, 1000), "… and 950 more"},
		"table":        {columns, `(?s)100000 rows × 2 columns.*mass.*radius.*12\.5.*0\.33333333 `},
		"long table":   {figure.Table{Rows: make([][]string, 9999)}, "first 500 of 9999 rows"},
		"run":          {run, "de/1d/output/0.1.*2 × 2 epochs"},
		"ensemble":     {run.Model, `(?s)2 members, 4 of 4 epochs.*Figure`},
		"predictions":  {run.Predictions, `(?s)200 rows.*Mean.*SigmaAleatoric`},
		"data set":     {testSet, `(?s)200 rows.*X.*Y`},
		"images":       {galaxies, `(?s)5 inputs of shape \[1 32 32\].*Figure`},
		"galaxy":       {synth.Galaxy{Amplitude: 0.005, Radius: 4}, `(?s)Radius: 4.*Figure`},
		"series":       {figure.Series{Y: []float64{1, 2}}, "^Figure"},
		"scores":       {score.Scores{RMSE: 0.123456789}, `RMSE +\| +0.12346`},
		"summaries":    {study.PaperSummaries(), `(?s)24 rows.*Method.*SigmaMean.*der`},
		"experiment":   {smallCell, "^de/1d/output/0.1$"},
		"experiments":  {study.PaperCells(), `(?s)24 rows.*\| der +\| 2d +\| input`},
		"method":       {method.Evidential{}, "^der$"},
		"noise":        {synth.Input, "^input$"},
		"noises":       {synth.Noises(), "output, input"},
		"user structs": {[]star{{"Vega", 2.1}}, `\| Vega \| +2.1`},
	} {
		recorder := newRecordingDisplay(t)
		Show(test.value)
		require.NoError(t, recorder.err, name)
		text := recorder.joinText()
		assert.Regexp(t, test.expected, text, name)
		assert.Less(t, len(text), 10_000, name)
		assert.False(t, strings.Contains(text, "0xc"), "%s shows a pointer: %s", name, text)
	}
}
