package train

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
)

func (t *trainer) stepsPerEpoch() int {
	return (t.exampleCount + t.ensemble.Plan.Batch - 1) / t.ensemble.Plan.Batch
}

// runEpoch trains members once on every row, each in its own order, and adds the training loss to their history.
func (t *trainer) runEpoch(ctx context.Context, memberIndices []int, members []Member) (err error) {
	rowOrders, maskOrders := t.drawOrders(memberIndices, members)
	state := newStateTensors(members)
	defer func() { freeTensors(state...) }()

	for step := 0; step < t.stepsPerEpoch(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		call := t.planCall(step)
		var arguments []any
		for _, tensor := range state {
			arguments = append(arguments, donatedTensor{tensor})
		}
		arguments = append(arguments, t.x, t.y, t.selectIndices(call, rowOrders), t.computeSettings(call, members))
		if t.masks != nil {
			arguments = append(arguments, t.masks, t.selectIndices(call, maskOrders))
		}
		if state, err = t.stepProgram.call(arguments...); err != nil {
			return err
		}
		step += call.stepCount
	}

	values, err := downloadTensors(state)
	if err != nil {
		return err
	}
	t.updateMembers(members, values)
	return nil
}

// drawOrders returns each member's rows for its next epoch, and with dropout the mask of each.
func (t *trainer) drawOrders(memberIndices []int, members []Member) (rowOrders, maskOrders [][]int32) {
	for i, m := range members {
		random := t.ensemble.Plan.newRandomStream("order", memberIndices[i], m.Restarts, len(m.History))
		rowOrders = append(rowOrders, t.drawEpochOrder(random, memberIndices[i]))
		if t.masks != nil {
			maskOrder := make([]int32, t.exampleCount)
			for j := range maskOrder {
				maskOrder[j] = random.Int32N(trainingMaskCount)
			}
			maskOrders = append(maskOrders, maskOrder)
		}
	}
	return rowOrders, maskOrders
}

// newStateTensors returns the tensors of a [trainingState] at the start of an epoch.
func newStateTensors(members []Member) (state []*tensors.Tensor) {
	memberCount, parameterCount := len(members), len(members[0].Weights)
	var weights, firstMoments, secondMoments []float32
	for _, m := range members {
		weights = append(weights, m.Weights...)
		firstMoments = append(firstMoments, m.Moments[:parameterCount]...)
		secondMoments = append(secondMoments, m.Moments[parameterCount:]...)
	}
	for _, values := range [][]float32{weights, firstMoments, secondMoments} {
		state = append(state, tensors.FromFlatDataAndDimensions(values, memberCount, parameterCount))
	}
	return append(state, tensors.FromFlatDataAndDimensions(make([]float32, memberCount), memberCount))
}

// updateMembers stores the values of a [trainingState] at the end of an epoch.
func (t *trainer) updateMembers(members []Member, state [][]float32) {
	const weightsIndex, firstMomentIndex, secondMomentIndex, lossIndex = 0, 1, 2, 3
	for i := range members {
		m := &members[i]
		size := len(m.Weights)
		selectRow := func(index int) []float32 { return state[index][i*size:][:size:size] }
		m.Weights = selectRow(weightsIndex)
		m.Moments = slices.Concat(selectRow(firstMomentIndex), selectRow(secondMomentIndex))
		meanLoss := state[lossIndex][i] / float32(t.exampleCount*t.ensemble.Architecture.Targets)
		m.History = append(m.History, Epoch{TrainLoss: meanLoss}) // Earlier copies keep their own length.
		if len(m.History) == t.ensemble.Plan.Epochs {
			m.Moments = nil
		}
	}
}

// stepCall is the part of an epoch that one call of the graph runs.
type stepCall struct{ firstStep, stepCount, batchSize int }

// planCall returns the call that starts at firstStep. An epoch's incomplete last batch is a call of its own.
func (t *trainer) planCall(firstStep int) stepCall {
	batchSize := t.ensemble.Plan.Batch
	remainingRows := t.exampleCount - firstStep*batchSize
	return stepCall{firstStep, min(t.batching.Steps, max(remainingRows/batchSize, 1)), min(batchSize, remainingRows)}
}

// selectIndices returns the call's part of each member's order, as [S, K, B, 1].
func (t *trainer) selectIndices(call stepCall, orders [][]int32) donatedTensor {
	indices := make([]int32, 0, call.stepCount*len(orders)*call.batchSize)
	for step := call.firstStep; step < call.firstStep+call.stepCount; step++ {
		for _, order := range orders {
			indices = append(indices, order[step*t.ensemble.Plan.Batch:][:call.batchSize]...)
		}
	}
	return newDonatedTensor(indices, call.stepCount, len(orders), call.batchSize, 1)
}

// computeSettings returns the call's settings, as [S, K, settingCount].
func (t *trainer) computeSettings(call stepCall, members []Member) donatedTensor {
	stepsPerEpoch := t.stepsPerEpoch()
	settings := make([]float32, 0, call.stepCount*len(members)*settingCount)
	for step := call.firstStep; step < call.firstStep+call.stepCount; step++ {
		for _, m := range members {
			memberSettings := t.ensemble.Plan.stepSettingsAt(len(m.History)*stepsPerEpoch+step, stepsPerEpoch, t.memberRowCount)
			settings = append(settings, memberSettings[:]...)
		}
	}
	return newDonatedTensor(settings, call.stepCount, len(members), settingCount)
}
