package study

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"sync"
)

// The paper's noise levels σ_y.
const (
	lowNoise    = 0.01
	mediumNoise = 0.05
	highNoise   = 0.1
)

// paperCSV holds the results of Nevin, Ćiprijanović and Nord (arXiv:2411.08587), in the order of [PaperCells]: their
// Tables 1 and 2, the medium-noise losses from their notebook, and the means and standard deviations of their
// Figure 2, read to about ±0.0002.
//
//go:embed paper.csv
var paperCSV string

var loadPaperSummaries = sync.OnceValue(func() []Summary {
	summaries := mustParseSummaries(paperCSV)
	for i, cell := range PaperCells() {
		var err error
		if summaries[i].Settings, err = cell.computeSettings(); err != nil {
			panic(err)
		}
	}
	return summaries
})

// PaperSummaries returns the paper's metrics for its 24 experiments. Those that it does not give are NaN.
func PaperSummaries() []Summary { return slices.Clone(loadPaperSummaries()) }

// Paper returns the paper's metrics for the experiment of this name, if it has one.
func (n Name) Paper() (Summary, bool) {
	for _, s := range loadPaperSummaries() {
		if s.Name == n {
			return s, true
		}
	}
	return Summary{}, false
}

// Paper returns the paper's metrics if s is one of its experiments, with any seed. Other settings are not
// comparable: the recommended recipe's loss, for example, is on standardised labels.
func (s Summary) Paper() (Summary, bool) {
	if paper, ok := s.Name.Paper(); ok && s.Settings == paper.Settings {
		return paper, true
	}
	return Summary{}, false
}

// The tolerances around the paper's metrics, which docs/reproduce.md tabulates.
const (
	sigmaRelativeTolerance = 0.15
	mseRelativeTolerance   = 0.3
	lowNoiseMinSigma       = 0.009
	lowNoiseMaxSigmaRatio  = 1.6
	lowNoiseMaxMSE         = 0.001
)

var lossTolerances = map[string]struct{ absolute, lowNoiseMax float64 }{"de": {0.04, 0}, "der": {0.2, -2.3}}

// OutsideBands describes each metric that is outside its tolerance around the paper's value.
// It returns nil unless s is one of the paper's experiments; see [Summary.Paper].
func (s Summary) OutsideBands() (violations []string) {
	paper, ok := s.Paper()
	if !ok {
		return nil
	}
	checkRange := func(metric string, value, lower, upper float64) {
		if !math.IsNaN(lower) && !(value >= lower && value <= upper) {
			violations = append(violations, fmt.Sprintf("%s %.4g is outside [%.4g, %.4g]", metric, value, lower, upper))
		}
	}
	checkDistance := func(metric string, value, expected, tolerance float64) {
		checkRange(metric, value, expected-tolerance, expected+tolerance)
	}
	loss := lossTolerances[s.Method]
	if s.SigmaY == lowNoise {
		checkRange("mean σ_al", s.SigmaMean, lowNoiseMinSigma, lowNoiseMaxSigmaRatio*paper.SigmaMean)
		checkRange("validation MSE", s.ValidationMSE, 0, lowNoiseMaxMSE)
		checkRange("validation loss", s.ValidationLoss, math.Inf(-1), loss.lowNoiseMax)
		return violations
	}
	checkDistance("mean σ_al", s.SigmaMean, paper.SigmaMean, sigmaRelativeTolerance*paper.SigmaMean)
	checkDistance("validation MSE", s.ValidationMSE, paper.ValidationMSE, mseRelativeTolerance*paper.ValidationMSE)
	checkDistance("validation loss", s.ValidationLoss, paper.ValidationLoss, loss.absolute)
	return violations
}
