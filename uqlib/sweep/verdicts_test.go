package sweep_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
	"github.com/deepuq/deepuq/uqlib/train"
)

// newPaperResults returns the paper's own metrics as the results of each of seedCount seeds.
func newPaperResults(seedCount uint64) (results []study.Result) {
	for seed := range seedCount {
		for _, s := range study.PaperSummaries() {
			s.Seed = seed
			results = append(results, study.Result{Summary: s, SigmaRMS: 1, SigmaTrueRMS: 1, Coverage90: 0.9, Backend: "go"})
		}
	}
	return results
}

func TestFrequenciesCountCompleteSeeds(t *testing.T) {
	results := newPaperResults(4) // Each seed starts with DE on 0D with output noise: 0.01, 0.05 and 0.1.
	results[1].Calibrated = false
	results[24+2].SigmaMean = 0.02
	results = slices.Delete(results, 48, 49)
	frequencies := sweep.Frequencies(append(results, results[len(results)-1]))
	assert.Len(t, frequencies, 2*(4+12+1))
	actual := map[string]string{}
	for _, f := range frequencies {
		actual[fmt.Sprint(f.Claim, " ", f.Name, f.Setting)] = fmt.Sprint(f.Held, "/", f.Seeds, f.InPaper, f.HeldInPaper)
	}
	assert.Subset(t, actual, map[string]string{
		"(i) scales de/0d/output/0":         "2/3 true true",
		"(i) scales de/0d/input/0":          "4/4 true true",
		"(ii) calibrated de/0d/output/0.01": "0/3 true false",
		"(ii) calibrated de/0d/output/0.05": "3/4 true true",
		"(iii) both, everywhere de///0":     "0/3 true false",
		"(iii) both, everywhere der///0":    "0/4 true false",
	})
}

func TestSettingsAreNeitherPooledNorComparedWithThePaper(t *testing.T) {
	results := slices.Repeat(newPaperResults(1)[:1], 6)
	results[1].TrainRows = 10
	results[2].Epochs = 5
	results[3].Recipe = train.Recommended
	results[4].MethodVariant = "m1"
	results[5].SigmaMean *= 2
	inPaper := map[string]bool{}
	for _, f := range sweep.Frequencies(results) {
		inPaper[f.Setting] = f.InPaper
	}
	assert.Equal(t, map[string]bool{
		"paper, 90000 rows, 100 epochs":             true,
		"paper, 10 rows, 100 epochs":                false,
		"paper, 90000 rows, 5 epochs":               false,
		"recommended, 90000 rows, 100 epochs":       false,
		"paper, 90000 rows, 100 epochs, variant m1": false,
		"paper, 90000 rows, 100 epochs, repeat 2":   true,
	}, inPaper)
}

func TestIntervalIsClopperPearson(t *testing.T) {
	bound := math.Pow(0.025, 0.1) // At this probability, ten of ten has a probability of 2.5%.
	for held, expected := range map[int][]float64{0: {0, 1 - bound}, 10: {bound, 1}, 7: {0.34755, 0.93326}} {
		lower, upper := sweep.Frequency{Held: held, Seeds: 10}.Interval()
		assert.InDeltaSlice(t, expected, []float64{lower, upper}, 1e-4, "%d of 10", held)
	}
}
