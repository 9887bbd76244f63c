package simdbackend

import (
	"cmp"
	"slices"
)

// fusedLoop is a sequence of elementwise operations on one number of elements. It runs one block
// at a time, so intermediate results stay in registers or in the L1 cache.
type fusedLoop struct {
	size       int
	operations []loopOperation
	isFlushed  bool
}

// loopOperation applies an opcode with operands[0] as the accumulator.
type loopOperation struct {
	opcode   opcode
	operands []loopOperand
	result   *buffer
}

// loopOperand is either contiguous, or one value that is broadcast.
type loopOperand struct {
	buffer   *buffer
	start    int
	isScalar bool
}

// isAligned reports whether element i of the loop reads element i of the buffer.
func (x loopOperand) isAligned() bool { return !x.isScalar && x.start == 0 }

// broadcastTogether returns the operands broadcast to common dimensions.
func broadcastTogether(operands []view) []view {
	dims := slices.Clone(slices.MaxFunc(operands, func(a, b view) int { return a.rank() - b.rank() }).dims)
	for _, operand := range operands {
		for axis, dim := range operand.dims {
			dims[axis] = max(dims[axis], dim)
		}
	}
	results := make([]view, len(operands))
	for i, operand := range operands {
		results[i] = operand.broadcastTo(dims)
	}
	return results
}

// selectLayout returns the layout of the operand that would cost the most to rearrange: the largest,
// and among those the first whose innermost axis fills a vector.
func selectLayout(operands []view) []int {
	getInnermostLength := func(v view) int {
		layout := v.getLayout()
		if len(layout) == 0 {
			return 0
		}
		return min(v.dims[layout[len(layout)-1]], maxLaneCount)
	}
	return slices.MaxFunc(operands, func(a, b view) int {
		return cmp.Or(
			cmp.Compare(a.removeBroadcast().size(), b.removeBroadcast().size()),
			cmp.Compare(getInnermostLength(a), getInnermostLength(b)))
	}).getLayout()
}

// apply appends an elementwise operation to the open loop of its size, and returns its result. Axes
// along which all operands are broadcast are computed once.
func (p *plan) apply(code opcode, operands ...view) view {
	operands = broadcastTogether(operands)
	dims := operands[0].dims
	for i, operand := range operands {
		operands[i] = operand.removeBroadcast()
	}
	operands = broadcastTogether(operands)
	layout := selectLayout(operands)
	result := p.newTemporaryViewWithLayout(operands[0].dims, layout)
	size := result.size()

	operation := loopOperation{opcode: code, result: result.buffer}
	for _, v := range operands {
		isScalar := size > 1 && v.removeBroadcast().size() == 1
		if !isScalar {
			v = p.makeContiguous(v.selectAxes(layout...))
		}
		operand := loopOperand{buffer: v.buffer, start: v.start, isScalar: isScalar}
		if producer := v.buffer.producer; producer != nil && (producer.size != size || !operand.isAligned()) {
			p.flushProducer(v.buffer)
		}
		operation.operands = append(operation.operands, operand)
	}
	if p.openLoopBySize[size] == nil {
		p.openLoopBySize[size] = &fusedLoop{size: size}
	}
	loop := p.openLoopBySize[size]
	loop.operations = append(loop.operations, operation)
	result.buffer.producer = loop
	return result.broadcastTo(dims)
}

// flushProducer emits the loop that writes b, if it is still open. Until then, steps that do not
// depend on a loop are scheduled before it, so they do not split it.
func (p *plan) flushProducer(b *buffer) {
	loop := b.producer
	if loop == nil || loop.isFlushed {
		return
	}
	loop.isFlushed = true
	delete(p.openLoopBySize, loop.size)
	s := &step{loop: loop}
	for _, operation := range loop.operations {
		for _, operand := range operation.operands {
			s.reads = append(s.reads, operand.buffer)
		}
	}
	p.steps = append(p.steps, s)
}
