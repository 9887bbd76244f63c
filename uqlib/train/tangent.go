package train

import (
	"context"
	"fmt"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/network"
)

// tangentKernel evaluates the tangent kernel of an ensemble's first member: the dot product of the gradients of two
// rows' means with respect to the dense layers' parameters. For a layer with the input a and the output gradient δ,
// that is (a·a′ + 1)·(δ·δ′), so no gradient is ever formed. The skip connection counts as part of the first layer.
//
// In shapes, B counts the rows of a batch, M the inducing rows, D a row's factors and R the whitened features.
type tangentKernel struct {
	weights []float32
	// Every program takes the weights [1, P], a one-hot target [1, 1, T] and the rows [B, inputs] first.
	// factorProgram returns their factors [B, D].
	factorProgram program
	// featureProgram also takes the inducing rows' factors [D, M] and a whitening matrix [M, R]. It returns the rows'
	// features [B, R], and the part [B] of their prior variance that the features leave unexplained.
	featureProgram program
	// varianceProgram also takes a covariance factor [R, R]. It returns the squared norm [B] of the features times that
	// factor, and the unexplained variance [B].
	varianceProgram program
	targetCount     int
}

// The inputs of a tangentKernel's programs.
const (
	tangentWeights = iota
	tangentTarget
	tangentRows
	tangentInducing
	tangentWhitening
	tangentCovariance
)

func newTangentKernel(b *backend.Backend, e *Ensemble) (k *tangentKernel, err error) {
	k = &tangentKernel{weights: e.Members[0].Weights, targetCount: e.Architecture.Targets}
	buildFactors := func(in []*Node) []network.LayerFactors { return e.buildLayerFactors(in, b.Spectral) }
	k.factorProgram, err = newProgram(b, func(in []*Node) []*Node {
		var parts []*Node
		for _, layer := range buildFactors(in) {
			parts = append(parts, layer.Input, layer.Delta)
		}
		return []*Node{Concatenate(parts, 1)}
	})
	if err != nil {
		return nil, err
	}
	k.featureProgram, err = newProgram(b, func(in []*Node) []*Node {
		features, unexplained := buildFeatures(buildFactors(in), in)
		return []*Node{features, unexplained}
	})
	if err != nil {
		return nil, err
	}
	k.varianceProgram, err = newProgram(b, func(in []*Node) []*Node {
		features, unexplained := buildFeatures(buildFactors(in), in)
		return []*Node{sumSquares(Einsum("br,rs->bs", features, in[tangentCovariance])), unexplained}
	})
	return k, err
}

func (k *tangentKernel) close() {
	k.factorProgram.close()
	k.featureProgram.close()
	k.varianceProgram.close()
}

// buildLayerFactors returns the factors, [B, in] and [B, out], of the gradient of one target's mean.
func (e *Ensemble) buildLayerFactors(in []*Node, spectral bool) []network.LayerFactors {
	raw, pullback := e.Architecture.ApplyWithFactors(in[tangentWeights], InsertAxes(in[tangentRows], 0), spectral)
	head := method.Head{Raw: raw, Progress: OnesLike(raw[0]), Parametrisation: e.Plan.Parametrisation()}
	layers := pullback(autodiff.Gradient(ReduceAllSum(Mul(e.Method.Estimate(head).Mean, in[tangentTarget])), raw...))
	for i, layer := range layers {
		layers[i] = network.LayerFactors{Input: Squeeze(layer.Input, 0), Delta: Squeeze(layer.Delta, 0)}
	}
	return layers
}

// getFactorWidths returns the widths of each dense layer's input and output gradient, which sum to D.
func getFactorWidths(a network.Architecture) (widths [][2]int) {
	for _, block := range a.Blocks()[2*len(a.Trunk):] {
		switch block.Role {
		case network.HiddenWeight, network.HeadWeight:
			widths = append(widths, [2]int(block.Shape))
		case network.SkipWeight:
			if len(a.Trunk) == 0 {
				widths[0][1] += a.Targets
			}
		case network.Bias, network.InputScale:
		}
	}
	return widths
}

func countFactors(a network.Architecture) (count int) {
	for _, widths := range getFactorWidths(a) {
		count += widths[0] + widths[1]
	}
	return count
}

func sumSquares(x *Node) *Node { return ReduceSum(Square(x), 1) }

// buildFeatures returns the Nyström features [B, R] of the rows, and the prior variance [B] that they omit.
func buildFeatures(layers []network.LayerFactors, in []*Node) (features, unexplained *Node) {
	offset := 0
	multiplyWithInducing := func(factor *Node) *Node {
		width := factor.Shape().Dim(1)
		offset += width
		return Einsum("bd,dm->bm", factor, SliceAxis(in[tangentInducing], 0, AxisRange(offset-width, offset)))
	}
	var kernel, priorVariance *Node
	for i, layer := range layers {
		inputProducts := OnePlus(multiplyWithInducing(layer.Input))
		layerKernel := Mul(inputProducts, multiplyWithInducing(layer.Delta))
		layerVariance := Mul(OnePlus(sumSquares(layer.Input)), sumSquares(layer.Delta))
		if i > 0 {
			layerKernel, layerVariance = Add(layerKernel, kernel), Add(layerVariance, priorVariance)
		}
		kernel, priorVariance = layerKernel, layerVariance
	}
	features = Einsum("bm,mr->br", kernel, in[tangentWhitening])
	return features, MaxScalar(Sub(priorVariance, sumSquares(features)), 0)
}

// run calls one of the programs on every batch, and returns each result for all rows. matrices follow the rows among
// the program's inputs, and are freed.
func (k *tangentKernel) run(
	ctx context.Context, p program, target int, batches deviceBatches, matrices ...*tensors.Tensor,
) (results [][]float32, err error) {
	oneHot := make([]float32, k.targetCount)
	oneHot[target] = 1
	weights := tensors.FromFlatDataAndDimensions(k.weights, 1, len(k.weights))
	selector := tensors.FromFlatDataAndDimensions(oneHot, 1, 1, k.targetCount)
	defer freeTensors(append(matrices, weights, selector)...)
	for i, x := range batches.x {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		arguments := []any{weights, selector, x}
		for _, matrix := range matrices {
			arguments = append(arguments, matrix)
		}
		outputs, err := p.call(arguments...)
		if err != nil {
			return nil, err
		}
		values, err := downloadTensors(outputs)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			results = make([][]float32, len(values))
		}
		rowCount := min(batches.batchSize, batches.rowCount-i*batches.batchSize)
		for r, batch := range values {
			results[r] = append(results[r], batch[:len(batch)/batches.batchSize*rowCount]...)
		}
	}
	return results, nil
}

// newMatrixTensor returns values as a tensor with columnCount columns.
func newMatrixTensor(values []float32, columnCount int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, len(values)/columnCount, columnCount)
}

// computeVariances returns the posterior variance of one target's mean for each row, in scaled units.
func (k *tangentKernel) computeVariances(
	ctx context.Context, term LaplaceTerm, target int, batches deviceBatches,
) ([]float64, error) {
	results, err := k.run(ctx, k.varianceProgram, target, batches, newMatrixTensor(term.Inducing, term.InducingCount),
		newMatrixTensor(term.Whitening, term.Rank), newMatrixTensor(term.CovarianceFactor, term.Rank))
	if err != nil {
		return nil, err
	}
	variances := make([]float64, batches.rowCount)
	for row := range variances {
		variances[row] = float64(results[0][row]) + term.UnexplainedScale*float64(results[1][row])
		if !isFinite(variances[row]) {
			return nil, newOverflowError(row)
		}
	}
	return variances, nil
}

func newOverflowError(row int) error {
	return fmt.Errorf("the prediction for row %d overflows: its inputs lie too far outside the training data", row+1)
}
