package score

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

// generateCalibratedRows returns rows whose residuals follow their σ.
func generateCalibratedRows(rowCount int, seed uint64) (y, mean, sigma []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	for row := range rowCount {
		mean = append(mean, 10*random.Float64())
		sigma = append(sigma, 0.5+random.Float64())
		y = append(y, mean[row]+sigma[row]*random.NormFloat64())
	}
	return y, mean, sigma
}

// drawTiedRows draws predictions with many ties in σ.
func drawTiedRows(t *rapid.T) (y, mean, sigma []float64) {
	y, mean, sigma = generateCalibratedRows(rapid.IntRange(1, 250).Draw(t, "rowCount"), rapid.Uint64().Draw(t, "seed"))
	resolution := rapid.SampledFrom([]float64{0.1, 2, 30, 1e9}).Draw(t, "resolution")
	for row := range sigma {
		sigma[row] = math.Ceil(sigma[row]*resolution) / resolution
	}
	return y, mean, sigma
}

func scoreAll(t require.TestingT, y, mean, sigma []float64) Scores {
	scores, err := All(y, mean, sigma)
	require.NoError(t, err)
	return scores
}

func assertScoresInDelta(t assert.TestingT, expected, actual Scores, delta float64) {
	for i, entry := range actual.List() {
		assert.InDelta(t, expected.List()[i].Value, entry.Value, delta, entry.Name)
	}
}

// readReference returns predictions with the scores that Uncertainty Toolbox gives them.
func readReference(t *testing.T) (y, mean, sigma []float64, scores map[string]float64) {
	text, err := os.ReadFile("testdata/predictions.csv")
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		for i, column := range []*[]float64{&y, &mean, &sigma} {
			value, err := strconv.ParseFloat(record[i], 64)
			require.NoError(t, err)
			*column = append(*column, value)
		}
	}
	text, err = os.ReadFile("testdata/predictions_scores.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &scores))
	return y, mean, sigma, scores
}

func TestAllMatchesUncertaintyToolbox(t *testing.T) {
	y, mean, sigma, expected := readReference(t)
	text, err := json.Marshal(scoreAll(t, y, mean, sigma))
	require.NoError(t, err)
	var actual map[string]float64
	require.NoError(t, json.Unmarshal(text, &actual))
	for key, value := range expected {
		assert.InDelta(t, value, actual[key], 1e-9, key)
	}
}

func TestSingleScoresMatchUncertaintyToolbox(t *testing.T) {
	y, mean, sigma, expected := readReference(t)
	for key, compute := range map[string]func() (float64, error){
		"rmse":      func() (float64, error) { return RMSE(y, mean) },
		"mae":       func() (float64, error) { return MAE(y, mean) },
		"nll":       func() (float64, error) { return NLL(y, mean, sigma) },
		"sharpness": func() (float64, error) { return Sharpness(sigma) },
	} {
		actual, err := compute()
		require.NoError(t, err)
		assert.InDelta(t, expected[key], actual, 1e-9, key)
	}
}

func TestSigmaIsAStandardDeviation(t *testing.T) {
	assert.InDelta(t, 2.1121, scoreAll(t, []float64{2}, []float64{0}, []float64{2}).NLL, 1e-4)
	for _, unit := range []float64{1e-9, 1, 1e9} {
		sigma := slices.Repeat([]float64{2 * unit}, 30)
		for residual, expected := range map[float64]float64{2: 0, 4: 1} {
			y := slices.Repeat([]float64{residual * unit, -residual * unit}, 15)
			assert.InDelta(t, expected, scoreAll(t, y, make([]float64, 30), sigma).ENCE, 1e-12)
		}
	}
}

func TestPerfectMeansHaveFiniteScores(t *testing.T) {
	y := []float64{1, 2, 3}
	scores := scoreAll(t, y, y, y)
	assert.Equal(t, []float64{0, 0, 1, 1}, []float64{scores.RMSE, scores.AUSE, scores.Coverage90, scores.ENCE})
}

func BenchmarkMillionRows(b *testing.B) {
	y, mean, sigma := generateCalibratedRows(1_000_000, 1)
	b.Run("All", func(b *testing.B) {
		for b.Loop() {
			scoreAll(b, y, mean, sigma)
		}
	})
	b.Run("Bootstrap", func(b *testing.B) {
		for b.Loop() {
			_, err := Bootstrap(y, mean, sigma, nil)
			require.NoError(b, err)
		}
	})
}
