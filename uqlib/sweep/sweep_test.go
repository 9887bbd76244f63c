package sweep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

const oneDesign = "data: 0d\ninject: output\nnoise: 0.1\n"

func TestSweepExpandsSeedAfterSeed(t *testing.T) {
	const text = oneDesign + "recipe: paper\nmethod: [de, der]\ntrain_rows: 1e3\nmembers: [2, 3]\nepochs: 7\nseeds: [8, 3]"
	assert.Equal(t, []string{
		"de/0d/output/0.1, paper recipe, 1000 rows, 2 × 7 epochs, seed 3",
		"de/0d/output/0.1, paper recipe, 1000 rows, 3 × 7 epochs, seed 3",
		"der/0d/output/0.1, paper recipe, 1000 rows, 1 × 7 epochs, seed 3",
		"de/0d/output/0.1, paper recipe, 1000 rows, 2 × 7 epochs, seed 8",
		"de/0d/output/0.1, paper recipe, 1000 rows, 3 × 7 epochs, seed 8",
		"der/0d/output/0.1, paper recipe, 1000 rows, 1 × 7 epochs, seed 8",
	}, describeCells(parseSweep(t, text).Cells))
	assert.Equal(t, describeCells(study.PaperCells()), describeCells(parseSweep(t, "recipe: paper").Cells))
}

func TestIncompatibleDesignsAreExcluded(t *testing.T) {
	s := parseSweep(t, "method: de\ninject: [output, poisson]\nnoise: [0.05, 0.1]")
	assert.Len(t, s.Cells, 6)
	require.Len(t, s.Warnings, 1)
	assert.Contains(t, s.Warnings[0], "poisson noise on 0d")
}

// BenchmarkLookUp is the start of every sweep command: the keys and states of ten seeds of the paper's experiments.
func BenchmarkLookUp(b *testing.B) {
	cells, runner := parseSweep(b, "seeds: 1-10").Cells, study.Runner{Store: b.TempDir()}
	for b.Loop() {
		_, err := runner.LookUp(b.Context(), cells)
		require.NoError(b, err)
	}
}
