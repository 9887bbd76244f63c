package study

import (
	"time"

	"github.com/deepuq/deepuq/uqlib/train"
)

// Progress is the state of a call of [Runner.TrainAll].
type Progress struct {
	// Cell has just finished an epoch. Model is a snapshot, which may be retained and used for prediction.
	Cell  Cell
	Model *train.Ensemble
	// Fraction is the completed part of the call's cost, from 0 to 1. It includes the epochs that were already in
	// the store, so a resumed call starts where it stopped. Shipped runs do not count.
	Fraction float64
	// Remaining is extrapolated from the throughput of this call.
	Elapsed, Remaining time.Duration
}

// The cost model's constants, fitted on the Go backend.
const (
	secondsPerMultiplication = 2.6e-11
	overheadPerRow           = 2500 // In multiplications.
	typicalComponentCount    = 16
)

// EstimateCost returns the cost of training the experiment. It is proportional to the training time on one
// backend, to within about a quarter, and is roughly in core-seconds of the Go backend.
func (c Cell) EstimateCost() (float64, error) {
	plan, err := c.Plan()
	if err != nil {
		return 0, err
	}
	return estimateRemainingCost(c.WithDefaults(), plan, nil), nil
}

// estimateRemainingCost excludes the epochs that model, which may be nil, has completed.
func estimateRemainingCost(cell Cell, plan train.Plan, model *train.Ensemble) float64 {
	epochs := plan.Members * plan.Epochs
	if model != nil {
		done, _ := model.Epochs()
		epochs -= done
	}
	spec := cell.Spec()
	inputShape, rows := spec.Source.Shape(), spec.Train
	if isImage := len(inputShape) > 1; isImage && plan.UsePCA { // Assumes that the projection is used, as on galaxies.
		inputShape = []int{typicalComponentCount}
		rows *= max(len(spec.Symmetries()), 1)
	}
	multiplicationsPerRow := plan.Architecture(cell.Method, inputShape, 1).MultiplicationCount() + overheadPerRow
	return float64(epochs) * float64(rows) * float64(multiplicationsPerRow) * secondsPerMultiplication
}

// taskCost holds a task's total cost, and what remained when the batch was created and remains now.
type taskCost struct{ total, atStart, remaining float64 }

// completeProgress marks t as done. The cost of epochs that this call did not train does not count as throughput.
func (b *batch) completeProgress(t *task) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t.cost.atStart -= t.cost.remaining
	t.cost.remaining = 0
}

func (b *batch) updateProgress(t *task, model *train.Ensemble) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t.cost.remaining = estimateRemainingCost(t.cell, t.plan, model)
	if b.Progress == nil {
		return
	}
	var sum taskCost
	for _, other := range b.tasks {
		sum.total += other.cost.total
		sum.atStart += other.cost.atStart
		sum.remaining += other.cost.remaining
	}
	p := Progress{
		Cell:     t.cell,
		Model:    model,
		Fraction: max(1-sum.remaining/sum.total, 0),
		Elapsed:  time.Since(b.startTime),
	}
	if trained := sum.atStart - sum.remaining; trained > 0 {
		p.Remaining = time.Duration(float64(p.Elapsed) * sum.remaining / trained)
	}
	b.Progress(p)
}
