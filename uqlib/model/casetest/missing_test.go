package casetest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/model"
)

func TestSigmaReflectsAMissingInput(t *testing.T) {
	isMissing := func(row int) bool { return row%5 == 0 }
	isPresent := func(row int) bool { return !isMissing(row) }
	e, _ := evaluateGenerator(t, formatHeader(3), 1000, func(random *rand.Rand, row int) []any {
		inputs, signal := drawSignal(random)
		if isMissing(row) {
			inputs[0] = ""
		}
		return append(inputs, signal+0.1*random.NormFloat64())
	})
	assertBetween(t, 0.8, 1, e.computeFraction(e.isCovered, isMissing), "coverage without x0")
	assertBetween(t, 0.95, 1.4, computeRMS(filterRows(e.SigmaTotal, isMissing)), "σ_total without x0")
	assertBetween(t, 0.08, 0.13, computeRMS(filterRows(e.SigmaTotal, isPresent)), "σ_total with x0")
}

func TestNonDetectionsGetTheirOwnDistribution(t *testing.T) {
	const header = "u,u_err,r,y"
	isNonDetection := func(row int) bool { return row%7 == 0 }
	generate := func(random *rand.Rand, row int) []any {
		y, r := 2*random.Float64(), 22+2*drawUniform(random)
		if isNonDetection(row) {
			return []any{99, 99, r, y}
		}
		return []any{r + y + 0.05*random.NormFloat64(), 0.05 + 0.01*drawUniform(random), r, y}
	}
	m := fitModel(t, generateTraining(t, header, 300, generate), model.Options{Errors: map[string]string{"u": "u_err"}})
	e := evaluateModel(t, m, generateTest(t, header, testRowCount, generate))
	assertBetween(t, 0.75, 1.25, computeMedian(filterRows(e.Mean, isNonDetection)), "mean")
	assertBetween(t, 0.45, 0.75, computeRMS(filterRows(e.SigmaTotal, isNonDetection)), "σ_total")
	assertBetween(t, 0, 0.05, e.computeFraction(e.isFlagged, isNonDetection), "flagged")
}

func TestEachTargetUsesItsOwnRows(t *testing.T) {
	const header = "x,a,y"
	generateComplete := func(random *rand.Rand, _ int) []any {
		x := random.Float64()
		return []any{x, 3*x + 0.1*random.NormFloat64(), 16 + 9*x + 0.1*random.NormFloat64()}
	}
	m := fitModel(t, generateTraining(t, header, 150, func(random *rand.Rand, row int) []any {
		fields := generateComplete(random, row)
		switch row % 6 {
		case 0, 1:
			fields[1] = ""
		case 2:
			fields[2] = 99
		case 3:
			fields[2] = -9999
		}
		return fields
	}), model.Options{Targets: []string{"a", "y"}})
	assert.Equal(t, 150, m.Summary.Rows)
	for _, note := range []string{`"a" is missing in 50`, `"y" is 99, which means missing`, `"y" is -9999`} {
		assert.Contains(t, strings.Join(m.Summary.Notes, "\n"), note)
	}
	e := evaluateModel(t, m, generateTest(t, header, testRowCount, generateComplete))
	assertBetween(t, 0.09, 0.13, e.computeRMSE(), "RMSE")
	assertBetween(t, 0.8, 0.98, e.computeCoverage(), "coverage")
}
