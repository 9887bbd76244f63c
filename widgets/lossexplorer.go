package widgets

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
)

// LossExplorer shows [BetaExplorer] and then [EvidentialExplorer]. Given runs, it shows one explorer for each:
// the evidential one if the run predicts ν, α and β.
func LossExplorer(runs ...*study.Run) {
	if len(runs) == 0 {
		BetaExplorer(nil)
		EvidentialExplorer(nil)
		return
	}
	if err := checkRuns(runs...); err != nil {
		failOnError(err)
		return
	}
	for _, run := range runs {
		if isEvidential(run) {
			EvidentialExplorer(run)
		} else {
			BetaExplorer(run)
		}
	}
}

// evaluateLoss is [method.LossAt] on the plain Go backend, which compiles fast enough to do so for every frame.
func evaluateLoss(m method.Method, labels []float64, raw ...[]float64) (loss []float64, gradient [][]float64, _ error) {
	b, err := backend.Open("go:plain")
	if err != nil {
		return nil, nil, err
	}
	return method.LossAt(b, m, raw, labels)
}

func repeatValue(value float64, count int) []float64 { return slices.Repeat([]float64{value}, count) }

// computeResiduals returns each test row's label minus its predicted mean.
func computeResiduals(run *study.Run) []float64 {
	return floats.SubTo(make([]float64, len(run.Y)), run.Y, run.Mean)
}
