package sweep_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
	"github.com/deepuq/deepuq/uqlib/train"
)

func formatCSV(t *testing.T, results []study.Result) string {
	var text strings.Builder
	require.NoError(t, study.WriteCSV(&text, results))
	return text.String()
}

func TestReadCSVInvertsWriteCSV(t *testing.T) {
	results := newPaperResults(2)
	results[47] = study.Result{
		Name: results[47].Name, Recipe: train.Recommended, Seed: math.MaxUint64, SigmaTrueRMS: math.NaN(), RMSE: 0.4,
		ModelRMSE: 1e-7, Replaced: 6, MethodVariant: "m1", DataVariant: "d2",
	}
	expected, path := formatCSV(t, results), filepath.Join(t.TempDir(), "results.csv")
	readText := func(text string) ([]study.Result, error) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		return sweep.ReadCSV(path)
	}
	asSpreadsheet := strings.NewReplacer(",true,", ";TRUE;", ",false,", ";FALSE;", ",", ";", ".", ",", "\n", "\r\n")
	for _, text := range []string{expected, "\ufeff" + asSpreadsheet.Replace(expected)} {
		actual, err := readText(text)
		require.NoError(t, err)
		assert.Equal(t, expected, formatCSV(t, actual))
	}
	_, err := readText(strings.Replace(expected, ",true,", ",maybe,", 1))
	assert.Regexp(t, "line 3.*calibrated.*maybe", err)
	_, err = readText(strings.Replace(expected, "seed", "sede", 1))
	assert.ErrorContains(t, err, "seed")
}

func TestSavedResultsMatchTheirSweepFiles(t *testing.T) {
	for _, name := range []string{"methods", "recommended", "seeds"} {
		path := filepath.Join("../../notebooks/sweeps", name)
		s, err := sweep.Read(path + ".yaml")
		require.NoError(t, err)
		results, err := sweep.ReadCSV(path + ".csv") // These have no variant columns.
		require.NoError(t, err)
		require.Len(t, results, len(s.Cells))
		for i, cell := range s.Cells {
			assert.Equal(t, cell.Name(), results[i].Name)
			assert.Equal(t, cell.Seed, results[i].Seed)
		}
	}
}
