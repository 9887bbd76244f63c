package widgets

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/synth"
)

func TestFluxStandardDeviationIsSigmaY(t *testing.T) {
	const sigmaY = 0.2
	tolerance := 3 * sigmaY / math.Sqrt(observationCount) // Three standard errors of the mean.
	galaxy := synth.Galaxy{Amplitude: 0.005, Radius: 5}
	for _, noise := range []synth.Noise{synth.Output, synth.Input, synth.Both} {
		_, fluxes, err := observeGalaxy(galaxy, noise, sigmaY)
		require.NoError(t, err)
		mean, deviation := stat.MeanStdDev(fluxes, nil)
		assert.InDelta(t, galaxy.Flux(), mean, tolerance, noise.Name())
		assert.InDelta(t, sigmaY, deviation, tolerance, noise.Name())
	}
}

func TestDataExplorerDrawsEveryCornerWithPredictions(t *testing.T) {
	newRecordingDisplay(t)
	cell := smallCell
	cell.Data = synth.Galaxies
	run := trainRun(t, cell)
	frame := openLiveExplorer(t, func() { DataExplorer(run) }).visitCorners()
	brightest := synth.Galaxy{Amplitude: 0.01, Radius: 10, Angle: 1.5}
	assert.Contains(t, frame.Image.AltText, fmt.Sprintf("True flux %.2f", brightest.Flux()))
	assert.Contains(t, frame.Image.AltText, "de/2d/output/0.1: ")
}

func TestDataExplorerAxisIncludesDistantPrediction(t *testing.T) {
	const flux = 5
	prediction := figure.Curve("", 1, 2, math.Sqrt)
	axes := chooseFluxAxes(flux, 0.1, []figure.Series{prediction})
	assert.Equal(t, 1.0, axes.XMin)
	assert.Equal(t, 5.5, axes.XMax)
}

func BenchmarkDataExplorerRedraw(b *testing.B) {
	newRecordingDisplay(b)
	benchmarkRedraw(b, func() { DataExplorer() })
}
