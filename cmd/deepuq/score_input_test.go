package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/table"
)

func TestScoreExcludesCommentsAndMissingTargets(t *testing.T) {
	text := "name,y,mean,sigma_total\n# c,9,3,0.1\nd,,,\ne,-200,1,0.1\nf,-9999,1,0.1\ng,-9999,1,0.1\n"
	for i := range 30 {
		text += fmt.Sprintf("#%d,%d,%d.1,0.1\n", i, i, i)
	}
	path := writeTestFile(t, "in.csv", text)
	result, log := runScore(t, path, "--target=y", "--missing=-200")
	assert.Equal(t, 30, result.Rows)
	assert.InDelta(t, 0.1, result.RMSE, 1e-12)
	assert.Contains(t, log, "2 values of the target are sentinels")
	assert.Contains(t, log, "missing in 4 of 34 rows")

	result, _ = runScore(t, path, "--target=y", "--keep-wild")
	assert.Equal(t, 33, result.Rows)
}

func TestScoreReadsPredictionsForAnyTargetNameAndFormat(t *testing.T) {
	for _, target := range []string{"y", "-logp", "mean", "lower", "sigma_total", "#y", "a, b"} {
		for _, prefix := range []string{"", target + "_"} {
			inputs, err := table.FromFloats([]string{target, "input_y"}, []float64{1, 2}, []float64{50, 60})
			require.NoError(t, err)
			var outputs []*table.Column
			for i, name := range []string{"mean", "sigma_aleatoric", "sigma_epistemic", "sigma_total", "lower", "upper"} {
				values := [][]float64{{3, 4}, {1, 1}, {1, 1}, {2, 2}, {0, 3}, {5, 5}}[i]
				outputs = append(outputs, table.NewFloatColumn(prefix+name, values))
			}
			predictions, _ := inputs.WithColumns(outputs...)
			for _, name := range []string{"out.csv", "out.tsv.gz", "out.parquet"} {
				path := filepath.Join(t.TempDir(), name)
				require.NoError(t, table.WriteFile(path, func(w *table.Writer) error { return w.Write(predictions) }))
				result, _ := runScore(t, path, "--target="+target)
				assert.Equal(t, []float64{2, 2, 0.5}, []float64{result.RMSE, result.Sharpness, *result.IntervalCoverage},
					"target %q, prefix %q, %s", target, prefix, name)
			}
		}
	}
}
