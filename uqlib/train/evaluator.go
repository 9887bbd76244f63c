package train

import (
	"context"
	"slices"
	"sync"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/method"
)

const minBatchSize = 16

// evaluator runs members on rows without training them, for validation and for prediction.
type evaluator struct {
	program
	rowsPerCall int

	// layout is the method's estimate. Only its texts, and which of its nodes are set, are read.
	layout     method.Estimate
	layoutOnce sync.Once
}

func newEvaluator(b *backend.Backend, ensemble *Ensemble) (*evaluator, error) {
	return loadOrCompile(b, ensemble, "evaluate", func(isShared bool) (*evaluator, error) {
		e, err := compileEvaluator(b, ensemble.withoutMembers())
		e.isShared = isShared
		return e, err
	})
}

func compileEvaluator(b *backend.Backend, ensemble *Ensemble) (e *evaluator, err error) {
	e = &evaluator{rowsPerCall: b.For(ensemble.Architecture.Input).Rows}
	// The inputs are weights [K, P], progress [K, 1], x [B, inputs], and optionally y [B, T], which adds the loss.
	e.program, err = newProgram(b, func(in []*Node) []*Node {
		members := in[0].Shape().Dim(0)
		head, _ := ensemble.buildHead(in[0], BroadcastPrefix(in[2], members), nil, in[1], b.Spectral)
		estimate := ensemble.Method.Estimate(head)
		if len(in) > 3 {
			loss := ensemble.Method.Loss(head, BroadcastPrefix(in[3], members))
			return []*Node{estimate.Mean, estimate.AleatoricVariance, loss}
		}
		e.layoutOnce.Do(func() { e.layout = estimate })
		return slices.DeleteFunc(estimate.Nodes(), func(n *Node) bool { return n == nil })
	})
	return e, err
}

// deviceBatches is a set on the device, split into batches of one size so that one compiled graph serves all.
type deviceBatches struct {
	rowCount, batchSize int
	x, y                []*tensors.Tensor
}

// uploadBatches puts a set on the device, with its labels if it has them. Zeros fill the last batch.
func (e *evaluator) uploadBatches(set data.Set) (b deviceBatches, err error) {
	b = deviceBatches{rowCount: set.Len(), batchSize: e.rowsPerCall}
	for b.batchSize >= 2*b.rowCount && b.batchSize >= 2*minBatchSize { // Few sizes, since each is compiled.
		b.batchSize /= 2
	}
	uploadChunks := func(values []float32, width int) (parts []*tensors.Tensor) {
		for part := range slices.Chunk(values, b.batchSize*max(width, 1)) {
			if missing := b.batchSize*width - len(part); missing > 0 {
				part = append(part, make([]float32, missing)...)
			}
			if err == nil {
				var t *tensors.Tensor
				t, err = uploadPersistentTensor(e.backend, part, width)
				parts = append(parts, t)
			}
		}
		return parts
	}
	b.x, b.y = uploadChunks(set.X, set.Width()), uploadChunks(set.Y, set.Targets())
	return b, err
}

func (b deviceBatches) free() { freeTensors(slices.Concat(b.x, b.y)...) }

// evaluateMembers returns the graph's results as [result][member][row·T + target].
func (e *evaluator) evaluateMembers(
	ctx context.Context, weights [][]float32, progress []float32, batches deviceBatches,
) (results [][][]float32, err error) {
	members := len(weights)
	weightTensor := tensors.FromFlatDataAndDimensions(slices.Concat(weights...), members, len(weights[0]))
	progressTensor := tensors.FromFlatDataAndDimensions(progress, members, 1)
	defer freeTensors(weightTensor, progressTensor)
	for i, x := range batches.x {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		arguments := []any{weightTensor, progressTensor, x}
		if batches.y != nil {
			arguments = append(arguments, batches.y[i])
		}
		outputs, err := e.call(arguments...)
		if err != nil {
			return nil, err
		}
		values, err := downloadTensors(outputs)
		if err != nil {
			return nil, err
		}
		for r, all := range values {
			targets := len(all) / members / batches.batchSize
			if i == 0 {
				results = append(results, make([][]float32, members))
			}
			for k := range members {
				if i == 0 {
					results[r][k] = make([]float32, batches.rowCount*targets)
				}
				copy(results[r][k][i*batches.batchSize*targets:], all[k*batches.batchSize*targets:][:batches.batchSize*targets])
			}
		}
	}
	return results, nil
}
