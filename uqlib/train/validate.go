package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/data"
)

// A network is dead when a whole layer of ReLUs gives zero for every input, so that no gradient
// passes. It shows as a mean that is the same for all training rows: dead networks vary by about
// 1e-7 of the labels' variation, and live ones by over 1e-4 once they have taken a few dozen steps.
const (
	// MaxRestarts is how often a dead member is replaced before training gives up.
	MaxRestarts = 20

	deadVariationThreshold = 1e-5
	deadCheckWarmupSteps   = 40
	probeRowCount          = 100
)

// ErrFailed is wrapped by the error for a member that diverges or keeps dying.
var ErrFailed = errors.New("training failed")

// validationData holds the rows that members are checked on after each epoch.
type validationData struct {
	validation       deviceBatches
	validationLabels []float32
	// probe is a sample of the training rows. probeLabelVariation is 0 if its inputs are all equal.
	probe               deviceBatches
	probeLabelVariation float64
}

// loadValidationData uploads the validationData, given standardised training rows and raw validation rows.
func (t *trainer) loadValidationData(train, validation data.Set) (err error) {
	order := randomPermutation(t.ensemble.Plan.newRandomStream("probe"), train.Len())
	rows := make([]int, min(probeRowCount, len(order)))
	for i := range rows {
		rows[i] = int(order[i])
	}
	probe := train.Rows(rows)
	if measureVariation(probe.X, probe.Width()) > 0 {
		t.probeLabelVariation = measureVariation(probe.Y, probe.Targets())
	}
	if t.probe, err = t.evaluator.uploadBatches(probe); err != nil || len(validation.X) == 0 {
		return err
	}
	validation = t.ensemble.Scaling.apply(validation)
	t.validationLabels = validation.Y
	t.validation, err = t.evaluator.uploadBatches(validation)
	return err
}

// measureVariation returns the root mean square difference of the rows from the first.
func measureVariation(values []float32, width int) float64 {
	sum := 0.0
	for i, v := range values {
		d := float64(v - values[i%width])
		sum += d * d
	}
	return math.Sqrt(sum / float64(len(values)))
}

// validateEpoch scores the epoch that the members have just done, and reinitialises dead members.
func (t *trainer) validateEpoch(ctx context.Context, memberIndices []int, members []Member) error {
	weights, progress := make([][]float32, len(members)), make([]float32, len(members))
	for i, m := range members {
		weights[i], progress[i] = m.Weights, t.ensemble.Plan.progressAt(len(m.History)-1)
	}
	probed, err := t.evaluator.evaluateMembers(ctx, weights, progress, t.probe)
	if err != nil {
		return err
	}
	validated, err := t.evaluator.evaluateMembers(ctx, weights, progress, t.validation)
	if err != nil {
		return err
	}
	for i, m := range members {
		epochs := len(m.History)
		record := &m.History[epochs-1]
		if validated != nil {
			t.recordValidationMetrics(record, validated[0][i], validated[1][i], validated[2][i])
		}
		checkedValues := slices.Concat(m.Weights,
			[]float32{record.TrainLoss, record.ValidationLoss, record.ValidationMSE, record.SigmaAleatoric})
		if slices.ContainsFunc(checkedValues, func(v float32) bool { return !isFinite(float64(v)) }) {
			return fmt.Errorf("%w: member %d diverged in epoch %d (its loss is %v): "+
				"lower the learning rate, or look for extreme values in the data",
				ErrFailed, memberIndices[i]+1, epochs, record.TrainLoss)
		}
		meanVariation := measureVariation(probed[0][i], t.ensemble.Architecture.Targets)
		if epochs*t.stepsPerEpoch() < deadCheckWarmupSteps || meanVariation >= deadVariationThreshold*t.probeLabelVariation {
			continue
		}
		if m.Restarts == MaxRestarts {
			return fmt.Errorf("%w: member %d died %d times, predicting one value for every input: "+
				"use the recommended recipe, or a lower learning rate", ErrFailed, memberIndices[i]+1, MaxRestarts+1)
		}
		members[i] = t.ensemble.newMember(memberIndices[i], m.Restarts+1)
	}
	return nil
}

func (t *trainer) recordValidationMetrics(record *Epoch, mean, variance, loss []float32) {
	var sumLoss, sumSquares, sumSigma float64
	targets := t.ensemble.Architecture.Targets
	for target := range targets {
		unit := t.ensemble.Scaling.labelStandard(target).SD
		for i := target; i < len(mean); i += targets {
			residual := unit * float64(mean[i]-t.validationLabels[i])
			sumLoss += float64(loss[i])
			sumSquares += residual * residual
			sumSigma += unit * math.Sqrt(float64(variance[i]))
		}
	}
	n := float64(len(mean))
	record.ValidationLoss = float32(sumLoss / n)
	// The squared errors of very large labels overflow float32 without divergence.
	record.ValidationMSE = float32(min(sumSquares/n, math.MaxFloat32))
	record.SigmaAleatoric = float32(sumSigma / n)
}
