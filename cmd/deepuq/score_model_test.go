package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

// formatBimodalRows has a target y of ±1 with noise of σ = 0.1, and optionally a second target.
func formatBimodalRows(rowCount int, seed uint64, hasSecondTarget bool) string {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	for row := range rowCount + 1 {
		x := random.Float64()
		fields := []string{fmt.Sprint(x), fmt.Sprint(float64(2*random.IntN(2)-1) + 0.1*random.NormFloat64())}
		second := fmt.Sprint(x + random.NormFloat64())
		if row == 0 {
			fields, second = []string{"x", "y"}, "second"
		}
		if hasSecondTarget {
			fields = append(fields, second)
		}
		text.WriteString(strings.Join(fields, ",") + "\n")
	}
	return text.String()
}

func TestScoreWithModelUsesTheWholeDistribution(t *testing.T) {
	training, err := table.Read(writeTestFile(t, "train.csv", formatBimodalRows(400, 1, true)), nil)
	require.NoError(t, err)
	options := model.Options{Targets: []string{"second", "y"}, Hidden: []int{16}, Members: 1, Epochs: 150}
	m, err := model.Fit(t.Context(), training, options)
	require.NoError(t, err)
	modelPath := filepath.Join(t.TempDir(), "y.model")
	require.NoError(t, m.Save(modelPath))

	testPath := writeTestFile(t, "test.csv", formatBimodalRows(300, 2, false)+"0.5,\n")
	whole, log := runScore(t, testPath, "--target=Y", "--model", modelPath, "--by=mean")
	assert.Contains(t, log, "missing in 1 of 301 rows")
	assert.Len(t, whole.Bins, 5)

	predictions, _, err := runCommand(t, "predict", modelPath, testPath)
	require.NoError(t, err)
	gaussian, _ := runScore(t, writeTestFile(t, "predicted.csv", predictions), "--target=y")
	assert.InDelta(t, gaussian.RMSE, whole.RMSE, 1e-9)
	assert.Equal(t, gaussian.IntervalCoverage, whole.IntervalCoverage)
	assert.InDelta(t, *whole.IntervalCoverage, whole.Coverage90, 0.01)
	// The true distribution has an NLL of −0.19, and the best Gaussian 1.42.
	assert.Less(t, whole.NLL, 0.7)
	assert.Greater(t, gaussian.NLL, 1.3)
}
