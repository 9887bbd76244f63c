package simdbackend

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
)

// Operations that become views.

func (r *recorder) Reshape(x value, dims ...int) (value, error) {
	return r.recordOp(compute.OpTypeReshape, nil, x)(r.Function.Reshape(x, dims...))
}

func (r *recorder) Identity(x value) (value, error) {
	return r.recordOp(compute.OpTypeReshape, nil, x)(r.Function.Identity(x))
}

func (r *recorder) Transpose(x value, permutation ...int) (value, error) {
	return r.recordOp(compute.OpTypeTranspose, slices.Clone(permutation), x)(r.Function.Transpose(x, permutation...))
}

func (r *recorder) Reverse(x value, axes ...int) (value, error) {
	return r.recordOp(compute.OpTypeReverse, slices.Clone(axes), x)(r.Function.Reverse(x, axes...))
}

func (r *recorder) BroadcastInDim(x value, shape shapes.Shape, axes []int) (value, error) {
	return r.recordOp(compute.OpTypeBroadcastInDim, slices.Clone(axes), x)(r.Function.BroadcastInDim(x, shape, axes))
}

func (r *recorder) Slice(x value, starts, limits, steps []int) (value, error) {
	attributes := slicing{slices.Clone(starts), slices.Clone(steps)}
	return r.recordOp(compute.OpTypeSlice, attributes, x)(r.Function.Slice(x, starts, limits, steps))
}

func (r *recorder) Iota(shape shapes.Shape, axis int) (value, error) {
	return r.recordOp(compute.OpTypeIota, axis)(r.Function.Iota(shape, axis))
}

// Operations that copy.

func (r *recorder) ConvertDType(x value, dtype dtypes.DType) (value, error) {
	return r.recordOp(compute.OpTypeConvertDType, nil, x)(r.Function.ConvertDType(x, dtype))
}

func (r *recorder) Concatenate(axis int, parts ...value) (value, error) {
	return r.recordOp(compute.OpTypeConcatenate, axis, parts...)(r.Function.Concatenate(axis, parts...))
}

func (r *recorder) Pad(x, fill value, axes ...compute.PadAxis) (value, error) {
	result, err := r.Function.Pad(x, fill, axes...)
	var interior slicing
	for _, axis := range axes {
		if min(axis.Start, axis.End, axis.Interior) < 0 {
			return result, err
		}
		interior.starts = append(interior.starts, axis.Start)
		interior.steps = append(interior.steps, axis.Interior+1)
	}
	return r.recordOp(compute.OpTypePad, interior, x, fill)(result, err)
}

// indexesRows reports whether the attributes of a Gather or a ScatterSum select entries of the
// table's first axis, and keep its other axes last.
func (r *recorder) indexesRows(table, indices value, indexAxis int, windowAxes, collapsedAxes, indexedAxes []int) bool {
	tableShape, tableErr := r.Shape(table)
	indicesShape, indicesErr := r.Shape(indices)
	return tableErr == nil && indicesErr == nil && indexAxis == indicesShape.Rank()-1 &&
		slices.Equal(indexedAxes, []int{0}) && slices.Equal(collapsedAxes, []int{0}) &&
		slices.Equal(windowAxes, listOtherAxes(indexAxis+tableShape.Rank()-1, listOtherAxes(indexAxis)))
}

// hasRowShape reports whether the last dimensions of rows are those of an entry of the table's first axis.
func (r *recorder) hasRowShape(rows, table value, indexAxis int) bool {
	rowsShape, rowsErr := r.Shape(rows)
	tableShape, tableErr := r.Shape(table)
	return rowsErr == nil && tableErr == nil && slices.Equal(rowsShape.Dimensions[indexAxis:], tableShape.Dimensions[1:])
}

func (r *recorder) Gather(
	table, indices value, indexAxis int, windowAxes, collapsedAxes, indexedAxes, sizes []int, isSorted bool,
) (value, error) {
	result, err := r.Function.Gather(table, indices, indexAxis, windowAxes, collapsedAxes, indexedAxes, sizes, isSorted)
	if err != nil || !r.indexesRows(table, indices, indexAxis, windowAxes, collapsedAxes, indexedAxes) ||
		!r.hasRowShape(result, table, indexAxis) {
		return result, err
	}
	return r.recordOp(compute.OpTypeGather, nil, table, indices)(result, nil)
}

func (r *recorder) ScatterSum(
	table, indices, updates value, indexAxis int, windowAxes, collapsedAxes, indexedAxes []int, isSorted, isUnique bool,
) (value, error) {
	result, err := r.Function.ScatterSum(
		table, indices, updates, indexAxis, windowAxes, collapsedAxes, indexedAxes, isSorted, isUnique)
	if err != nil || !r.indexesRows(table, indices, indexAxis, windowAxes, collapsedAxes, indexedAxes) ||
		!r.hasRowShape(updates, table, indexAxis) {
		return result, err
	}
	return r.recordOp(compute.OpTypeScatterSum, nil, table, indices, updates)(result, nil)
}

// Products and reductions.

func (r *recorder) DotGeneral(
	a value, aContracting, aBatch []int, b value, bContracting, bBatch []int, config compute.DotGeneralConfig,
) (value, error) {
	attributes := dotAttributes{
		a: dotAxes{batch: slices.Clone(aBatch), contracting: slices.Clone(aContracting)},
		b: dotAxes{batch: slices.Clone(bBatch), contracting: slices.Clone(bContracting)},
	}
	record := r.recordOp(compute.OpTypeDotGeneral, attributes, a, b)
	return record(r.Function.DotGeneral(a, aContracting, aBatch, b, bContracting, bBatch, config))
}

func (r *recorder) ConvGeneral(x, kernel value, axes compute.ConvolveAxesConfig, strides []int, padding [][2]int,
	inputDilations, kernelDilations []int, channelGroupCount, batchGroupCount int,
) (value, error) {
	result, err := r.Function.ConvGeneral(
		x, kernel, axes, strides, padding, inputDilations, kernelDilations, channelGroupCount, batchGroupCount)
	if len(axes.InputSpatial) != 2 || len(padding) != 2 || hasNegativePadding(padding) ||
		!areAtMostOne(strides, inputDilations, kernelDilations, []int{channelGroupCount, batchGroupCount}) {
		return result, err
	}
	return r.recordOp(compute.OpTypeConvGeneral, newConvolutionAttributes(axes, padding), x, kernel)(result, err)
}

func (r *recorder) ReduceWindow(
	x value, reduction compute.ReduceOpType, sizes, strides, inputDilations, windowDilations []int, padding [][2]int,
) (value, error) {
	result, err := r.Function.ReduceWindow(x, reduction, sizes, strides, inputDilations, windowDilations, padding)
	poolsMiddleAxes := len(sizes) == 4 && len(strides) == 4 && len(padding) == 4 &&
		padding[0] == [2]int{} && padding[3] == [2]int{} &&
		areAtMostOne(inputDilations, windowDilations, []int{sizes[0], sizes[3], strides[0], strides[3]})
	if reduction != compute.ReduceOpSum || !poolsMiddleAxes {
		return result, err
	}
	attributes := poolAttributes{
		size:    [2]int(sizes[1:]),
		stride:  [2]int(strides[1:]),
		padding: [2]int{padding[1][0], padding[2][0]},
	}
	return r.recordOp(compute.OpTypeReduceWindow, attributes, x)(result, err)
}

func areAtMostOne(lists ...[]int) bool {
	return !slices.ContainsFunc(slices.Concat(lists...), func(n int) bool { return n > 1 })
}

func hasNegativePadding(padding [][2]int) bool {
	return slices.ContainsFunc(padding, func(sides [2]int) bool { return min(sides[0], sides[1]) < 0 })
}

func (r *recorder) ReduceSum(x value, axes ...int) (value, error) {
	return r.recordOp(compute.OpTypeReduceSum, slices.Clone(axes), x)(r.Function.ReduceSum(x, axes...))
}

func (r *recorder) ReduceMax(x value, axes ...int) (value, error) {
	return r.recordOp(compute.OpTypeReduceMax, slices.Clone(axes), x)(r.Function.ReduceMax(x, axes...))
}

func (r *recorder) ReduceMin(x value, axes ...int) (value, error) {
	return r.recordOp(compute.OpTypeReduceMin, slices.Clone(axes), x)(r.Function.ReduceMin(x, axes...))
}

// FusedSoftmax makes GoMLX decompose the operation into others, which all have kernels.
func (r *recorder) FusedSoftmax(value, int) (value, error) { return nil, compute.ErrNotImplemented }
