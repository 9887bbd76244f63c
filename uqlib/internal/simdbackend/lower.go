package simdbackend

import (
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// step is one kernel call, or one fused loop, with the buffers that it accesses.
type step struct {
	description string
	reads       []*buffer
	// A step has either kernel and write, or loop, from which its kernel is assembled after allocation.
	kernel func(*frame)
	write  *buffer
	loop   *fusedLoop
}

// plan lowers nodes to steps.
type plan struct {
	set           *instructionSet
	steps         []*step
	constants     []*buffer
	maxBufferSize int

	viewByNode map[*node]view
	// openLoopBySize holds the loops that are not yet in steps, and can still take operations.
	openLoopBySize map[int]*fusedLoop

	// These caches share equal scalars, copies and tap lists.
	scalarByBits map[uint32]*buffer
	copyBySource map[copyKey]view
	tapsByBytes  map[string][]tap
}

func newPlan(set *instructionSet) *plan {
	return &plan{
		set:            set,
		viewByNode:     map[*node]view{},
		openLoopBySize: map[int]*fusedLoop{},
		scalarByBits:   map[uint32]*buffer{},
		copyBySource:   map[copyKey]view{},
		tapsByBytes:    map[string][]tap{},
	}
}

// emitStep appends a step that writes all or part of result. Operands without a buffer are ignored.
func (p *plan) emitStep(name string, kernel func(*frame), result view, operands ...view) {
	s := &step{description: fmt.Sprint(name, " → ", result.dims), kernel: kernel, write: result.buffer}
	for _, operand := range operands {
		if operand.buffer != nil {
			p.flushProducer(operand.buffer)
			s.reads = append(s.reads, operand.buffer)
		}
	}
	p.steps = append(p.steps, s)
}

func (p *plan) newConstantView(values []float32, dims ...int) view {
	b := &buffer{size: roundUp(len(values), maxLaneCount), constant: values}
	p.constants = append(p.constants, b)
	return newRowMajorView(b, dims...)
}

// getScalarBits returns a constant of rank zero.
func (p *plan) getScalarBits(bits uint32) view {
	if p.scalarByBits[bits] == nil {
		p.scalarByBits[bits] = p.newConstantView([]float32{math.Float32frombits(bits)}).buffer
	}
	return newRowMajorView(p.scalarByBits[bits])
}

func (p *plan) getScalar(x float64) view { return p.getScalarBits(math.Float32bits(float32(x))) }

// newTemporaryView returns a row-major view of a new buffer, padded to full blocks.
func (p *plan) newTemporaryView(dims ...int) view {
	size := roundUp(countElements(dims), p.set.blockSize)
	p.maxBufferSize = max(p.maxBufferSize, size)
	return newRowMajorView(&buffer{size: size}, dims...)
}

// newTemporaryViewWithLayout is like newTemporaryView, with the axes stored in the order of layout.
func (p *plan) newTemporaryViewWithLayout(dims, layout []int) view {
	return p.newTemporaryView(selectElements(dims, layout)...).unpermuteAxes(layout...)
}

// resolveView returns the value of a node, and lowers the node on first use.
func (p *plan) resolveView(n *node) view {
	v, ok := p.viewByNode[n]
	if !ok {
		v = p.lowerNode(n)
		p.viewByNode[n] = v
	}
	return v
}

func (p *plan) lowerNode(n *node) view {
	dims := n.shape.Dimensions
	getInput := func(i int) view { return p.resolveView(n.inputs[i]) }
	switch n.op {
	case compute.OpTypeParameter:
		result := p.newTemporaryView(dims...)
		inputIndex := n.attributes.(int)
		p.emitStep("parameter", func(f *frame) { copy(f.arena[result.index():], f.inputs[inputIndex]) }, result)
		return result
	case compute.OpTypeConstant:
		return p.newConstantView(n.attributes.([]float32), dims...)
	case compute.OpTypeIota:
		return p.lowerIota(dims, n.attributes.(int))
	case compute.OpTypeConvertDType:
		if n.inputs[0].shape.DType == dtypes.Bool {
			return p.apply(opcodeAnd, getInput(0), p.getScalar(1))
		}
		return getInput(0)
	case compute.OpTypeReshape:
		return p.reshape(getInput(0), dims...)
	case compute.OpTypeTranspose:
		return getInput(0).selectAxes(n.attributes.([]int)...)
	case compute.OpTypeReverse:
		return getInput(0).reverse(n.attributes.([]int))
	case compute.OpTypeBroadcastInDim:
		return getInput(0).broadcastInDim(dims, n.attributes.([]int))
	case compute.OpTypeSlice:
		return getInput(0).slice(n.attributes.(slicing), dims)
	case compute.OpTypeConcatenate:
		return p.lowerConcatenate(n)
	case compute.OpTypePad:
		return p.lowerPad(n)
	case compute.OpTypeGather:
		return p.lowerGather(n)
	case compute.OpTypeScatterSum:
		return p.lowerScatterSum(n)
	case compute.OpTypeDotGeneral:
		return p.lowerDotGeneral(n)
	case compute.OpTypeConvGeneral:
		return p.lowerConvolution(n)
	case compute.OpTypeReduceWindow:
		return p.lowerSumPool(n)
	case compute.OpTypeReduceSum:
		return p.lowerReduceSum(n)
	case compute.OpTypeReduceMax:
		return p.lowerReduceExtremum(n, opcodeMax)
	case compute.OpTypeReduceMin:
		return p.lowerReduceExtremum(n, opcodeMin)
	default:
		return p.lowerElementwise(n)
	}
}

func (p *plan) lowerIota(dims []int, axis int) view {
	values := make([]float32, dims[axis])
	for i := range values {
		values[i] = float32(i)
	}
	return p.newConstantView(values, len(values)).broadcastInDim(dims, []int{axis})
}
