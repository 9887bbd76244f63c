package casetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/deepuq/deepuq/uqlib/model"
)

// drawFriedman returns inputCount inputs, uniform from 0 to 1, and Friedman's function of the first five.
func drawFriedman(random *rand.Rand, inputCount int) (inputs []any, mean float64) {
	x := make([]float64, inputCount)
	for j := range x {
		x[j] = math.Round(1e6*random.Float64()) / 1e6
		inputs = append(inputs, x[j])
	}
	return inputs, 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3] + 5*x[4]
}

// formatHeader returns "x0,x1,…,y" for inputCount inputs.
func formatHeader(inputCount int) (header string) {
	for j := range inputCount {
		header += fmt.Sprint("x", j, ",")
	}
	return header + "y"
}

func TestEpistemicSigmaEstimatesTheErrorOfTheMean(t *testing.T) {
	const inputCount = 10
	header := formatHeader(inputCount) + ",true_mean"
	generate := func(random *rand.Rand, _ int) []any {
		inputs, mean := drawFriedman(random, inputCount)
		return append(inputs, mean+random.NormFloat64(), mean)
	}
	for rowCount, tolerance := range map[int]float64{100: 0.4, 300: 0.2, 1000: 0.2} {
		t.Run(fmt.Sprint(rowCount), func(t *testing.T) {
			m := fitModel(t, generateTraining(t, header, rowCount, generate), model.Options{Ignore: []string{"true_mean"}})
			test := generateTest(t, header, testRowCount, generate)
			e := evaluateModel(t, m, test)
			errorOfMean := computeRMSDifference(e.Mean, readColumn(t, test, "true_mean"))
			assertBetween(t, 0.5, 2, computeRMS(e.SigmaEpistemic)/errorOfMean, "σ_ep over the error of the mean")
			assertBetween(t, 1-tolerance, 1+tolerance, computeRMS(e.SigmaAleatoric), "σ_al")
		})
	}
}

func TestGapIsCoveredAndEdgeIsFlagged(t *testing.T) {
	labelRow := func(random *rand.Rand, x float64) []any {
		return []any{x, 1 + 0.8*math.Sin(1.5*x) + 0.1*random.NormFloat64()}
	}
	training := generateTraining(t, "x,y", 1000, func(random *rand.Rand, row int) []any {
		return labelRow(random, (2+drawUniform(random))*float64(row%2*2-1))
	})
	test := generateTest(t, "x,y", testRowCount, func(random *rand.Rand, _ int) []any {
		return labelRow(random, 4.5*drawUniform(random))
	})
	e := evaluateModel(t, fitModel(t, training, model.Options{}), test)
	x := readColumn(t, test, "x")
	isInGap := func(row int) bool { return math.Abs(x[row]) < 1 }
	isBeyondEdge := func(row int) bool { return math.Abs(x[row]) > 3 }
	isOrdinary := func(row int) bool { return !isInGap(row) && !isBeyondEdge(row) }
	assertBetween(t, 0.8, 1, e.computeFraction(e.isCovered, isInGap), "coverage in the gap")
	assertBetween(t, 0.9, 1, e.computeFraction(e.isFlagged, isInGap), "flagged in the gap")
	assertBetween(t, 0.95, 1, e.computeFraction(e.isCoveredOrFlagged, isBeyondEdge), "covered or flagged beyond the edge")
	assertBetween(t, 0, 0.02, e.computeFraction(e.isFlagged, isOrdinary), "ordinary rows flagged")
}
