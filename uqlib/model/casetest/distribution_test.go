package casetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/model"
)

func TestRareCategoryWithLargeValuesIsLearnt(t *testing.T) {
	header := formatHeader(3) + ",kind"
	generateWithPeriod := func(period int) testtable.RowGenerator {
		return func(random *rand.Rand, row int) []any {
			inputs, signal := drawSignal(random)
			if row%period == 0 {
				return append(inputs, 20000+1000*random.NormFloat64(), "commercial")
			}
			return append(inputs, 300+50*signal+10*random.NormFloat64(), []string{"house", "flat"}[random.IntN(2)])
		}
	}
	m := fitModel(t, generateTraining(t, header, 2000, generateWithPeriod(143)), model.Options{})
	e := evaluateModel(t, m, generateTest(t, header, 500, generateWithPeriod(1)))
	assertBetween(t, 18000, 22000, stat.Mean(e.Mean, nil), "mean")
	assertBetween(t, 0.8, 1, e.computeCoverage(), "coverage")
}

func TestSigmaIncludesRareEvents(t *testing.T) {
	const period = 25
	for name, drawEvent := range map[string]func(random *rand.Rand, x0 float64) float64{
		"binary":        func(*rand.Rand, float64) float64 { return 1 },
		"zero-inflated": func(random *rand.Rand, x0 float64) float64 { return 1000 * math.Exp(x0+0.3*random.NormFloat64()) },
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := evaluateGenerator(t, formatHeader(3), 1000, func(random *rand.Rand, row int) []any {
				inputs, _ := drawSignal(random)
				if row%period == 0 {
					return append(inputs, drawEvent(random, inputs[0].(float64)))
				}
				return append(inputs, 0)
			})
			assertBetween(t, 0.7, 1.3, computeRMS(e.SigmaTotal)/e.computeRMSE(), "σ_total over the RMSE")
			assertBetween(t, 0.7, 1.3, stat.Mean(e.Mean, nil)/stat.Mean(e.y, nil), "predicted over actual mean")
		})
	}
}

func TestLognormalTargetIsCoveredAtEveryScale(t *testing.T) {
	e, test := evaluateGenerator(t, formatHeader(3), 1000, func(random *rand.Rand, _ int) []any {
		inputs, _ := drawSignal(random)
		return append(inputs, math.Pow(10, 3+3*inputs[0].(float64)+0.05*random.NormFloat64()))
	})
	assert.Positive(t, slices.Min(e.Lower))
	x0 := readColumn(t, test, "x0")
	for sixth := range 6 {
		coverage := e.computeFraction(e.isCovered, func(row int) bool { return int(3*(x0[row]+1)) == sixth })
		assertBetween(t, 0.83, 1, coverage, fmt.Sprint("coverage of sixth ", sixth+1))
	}
}

func TestBimodalTargetGetsItsDensity(t *testing.T) {
	const sigma, lowWeight = 0.05, 0.8
	e, _ := evaluateGenerator(t, formatHeader(3), 1000, func(random *rand.Rand, row int) []any {
		inputs, _ := drawSignal(random)
		mode := 0.3
		if row%5 == 0 {
			mode = 3
		}
		return append(inputs, mode+0.2*inputs[0].(float64)+sigma*random.NormFloat64())
	})
	assertBetween(t, 0.18, 0.28, computeMedian(e.Lower), "median lower bound")
	logDensity, err := e.LogDensity(e.y)
	require.NoError(t, err)
	entropy := math.Log(2*math.Pi*math.E*sigma*sigma)/2 + stat.Entropy([]float64{lowWeight, 1 - lowWeight})
	assertBetween(t, -0.15, 0.15, -stat.Mean(logDensity, nil)-entropy, "NLL less the true entropy")
}
