package widgets

import (
	"errors"
	"go/build"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/table"
)

func TestShowKeepsTextAsText(t *testing.T) {
	recorder := newRecordingDisplay(t)
	Show(nil, []string{"a", "<b>"})
	assert.Equal(t, []output{{text: "a"}, {text: "<b>"}}, recorder.outputs)
}

func TestShowReportsErrorBeforeEmptyResult(t *testing.T) {
	recorder := newRecordingDisplay(t)
	Show((*study.Run)(nil), errors.New("the cause"))
	assert.EqualError(t, recorder.err, "the cause")
}

func TestInvalidInputFailsTheCell(t *testing.T) {
	newRecordingDisplay(t)
	run := trainRun(t, smallCell)
	for name, call := range map[string]func(){
		"empty figure":    func() { Show(figure.Figure{}) },
		"nil run":         func() { Show((*study.Run)(nil)) },
		"nil table":       func() { Show((*table.Table)(nil)) },
		"no runs":         func() { ShowOrigins() },
		"nil among runs":  func() { SigmaExplorer(run, nil) },
		"too many runs":   func() { SigmaExplorer(make([]*study.Run, maxExploredRuns+1)...) },
		"empty run":       func() { LossExplorer(&study.Run{}) },
		"not a galaxy":    func() { DataExplorer(run) },
		"not evidential":  func() { EvidentialExplorer(run) },
		"negative σ":      func() { Playground(study.Cell{Sigma: -1}) },
		"negative epochs": func() { Playground(study.Cell{Epochs: -1}) },
	} {
		recorder := newRecordingDisplay(t)
		call()
		assert.Error(t, recorder.err, name)
		assert.Empty(t, recorder.outputs, name)
	}
}

func TestPackageAvoidsImportsThatLinkSlowly(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	assert.NotContains(t, pkg.Imports, libraryPrefix+"table")
	assert.NotContains(t, pkg.Imports, libraryPrefix+"model")
}
