package casetest

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/model"
)

// generateReplicates returns consecutive replicates of objects, each of which has its own offset of σ = 1.
func generateReplicates(replicateCount int, jitter float64) testtable.RowGenerator {
	var center []any
	var level float64
	return func(random *rand.Rand, row int) (fields []any) {
		if row%replicateCount == 0 {
			center, level = drawSignal(random)
			center = append(center, drawUniform(random), drawUniform(random))
			level += random.NormFloat64()
		}
		for _, x := range center {
			fields = append(fields, x.(float64)+jitter*random.NormFloat64())
		}
		return append(fields, level+0.1*random.NormFloat64(), row/replicateCount)
	}
}

func TestReplicatesDoNotShrinkIntervals(t *testing.T) {
	header := formatHeader(5) + ",patient_id"
	for name, c := range map[string]struct {
		jitter float64
		ignore []string
	}{
		"jittered inputs": {0.01, []string{"patient_id"}},
		"identifier":      {0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			m := fitModel(t, generateTraining(t, header, 600, generateReplicates(10, c.jitter)), model.Options{Ignore: c.ignore})
			e := evaluateModel(t, m, generateTest(t, header, testRowCount, generateReplicates(1, c.jitter)))
			assertBetween(t, 0.8, 1, e.computeCoverage(), "coverage")
			assertBetween(t, 0.7, 1.3, m.Summary.HeldOut[0].Scores.RMSE/e.computeRMSE(), "held-out RMSE over test RMSE")
		})
	}
}

func TestFewDistinctRowsAreRefused(t *testing.T) {
	training := generateTraining(t, formatHeader(3), 60, func(_ *rand.Rand, row int) []any {
		inputs, signal := drawSignal(rand.New(rand.NewPCG(uint64(row%15), 0)))
		return append(inputs, signal)
	})
	_, err := model.Fit(t.Context(), training, model.Options{Targets: []string{"y"}})
	assert.ErrorContains(t, err, "15 distinct rows")
}

func TestFutureRowsAreCoveredOrFlagged(t *testing.T) {
	header := formatHeader(3) + ",when"
	for name, formatTime := range map[string]func(day int) any{
		"numbers": func(day int) any { return day },
		"dates": func(day int) any {
			return time.Date(2023, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		},
	} {
		t.Run(name, func(t *testing.T) {
			day, level := 0, 0.0
			generate := func(random *rand.Rand, _ int) []any {
				day++
				level += 0.2 * random.NormFloat64()
				inputs, signal := drawSignal(random)
				return append(inputs, signal+level+0.1*random.NormFloat64(), formatTime(day))
			}
			m := fitModel(t, generateTraining(t, header, 400, generate), model.Options{Members: 1, Epochs: 10})
			e := evaluateModel(t, m, generateTest(t, header, 100, generate))
			assertBetween(t, 0.85, 1, e.computeFraction(e.isCoveredOrFlagged, isAnyRow), "covered or flagged")
		})
	}
}

func TestRowCounterOfASortedTableIsExcluded(t *testing.T) {
	const header, rowCount = "x,y,No", 400
	// The training rows ascend in y, whose marginal distribution is the standard normal.
	labelRow := func(random *rand.Rand, y float64, row int) []any { return []any{y + random.NormFloat64(), y, row + 1} }
	m := fitModel(t, generateTraining(t, header, rowCount, func(random *rand.Rand, row int) []any {
		return labelRow(random, distuv.UnitNormal.Quantile((float64(row)+0.5)/rowCount), row)
	}), model.Options{})
	assert.Equal(t, []string{"x"}, m.Inputs())
	e := evaluateModel(t, m, generateTest(t, header, testRowCount, func(random *rand.Rand, row int) []any {
		return labelRow(random, random.NormFloat64(), row)
	}))
	assertBetween(t, 0.85, 0.95, e.computeCoverage(), "coverage")
	assertBetween(t, 0, 0.03, e.computeFraction(e.isFlagged, isAnyRow), "flagged")
}
