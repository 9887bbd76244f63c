package simdbackend

import "slices"

// dotAxes gives the roles of one operand's axes. The remaining axes are free.
type dotAxes struct{ batch, contracting []int }

func (d dotAxes) listFreeAxes(rank int) []int { return listOtherAxes(rank, d.batch, d.contracting) }

type dotAttributes struct{ a, b dotAxes }

// dotOperand is a view with the roles of its axes.
type dotOperand struct {
	view
	dotAxes
}

func (x dotOperand) selectFreeAxes() view { return x.selectAxes(x.listFreeAxes(x.rank())...) }

// packOperand returns x as a contiguous [batch, outer, inner], copying it if necessary.
func (p *plan) packOperand(x dotOperand, outerAxes, innerAxes []int) view {
	packed := p.makeContiguous(x.selectAxes(slices.Concat(x.batch, outerAxes, innerAxes)...))
	return p.reshape(
		packed,
		x.selectAxes(x.batch...).size(),
		x.selectAxes(outerAxes...).size(),
		x.selectAxes(innerAxes...).size(),
	)
}

// estimateDotCost returns the time of a·b with vectors along the free axes of b, in the units of
// [tileShape.estimateCost]. It includes packing b.
func (p *plan) estimateDotCost(a, b dotOperand) int {
	columns := b.selectFreeAxes()
	tapCount := b.selectAxes(b.contracting...).size()
	_, cost := p.set.selectTileShape(a.selectFreeAxes().size(), columns.size(), tapCount)
	if !columns.isContiguous() {
		cost += p.estimateTransposeCost(tapCount * columns.size())
	}
	return cost
}

func (p *plan) estimateTransposeCost(elementCount int) int {
	const costPerVector = 4
	return costPerVector * elementCount / p.set.transposeLaneCount
}

// lowerDotGeneral computes the transposed product if that is cheaper, as it is for a result with few columns.
func (p *plan) lowerDotGeneral(n *node) view {
	attributes := n.attributes.(dotAttributes)
	a := dotOperand{p.resolveView(n.inputs[0]), attributes.a}
	b := dotOperand{p.resolveView(n.inputs[1]), attributes.b}
	layout := listOtherAxes(n.shape.Rank())
	matrixSize := a.selectFreeAxes().size() * b.selectFreeAxes().size()
	// The users of a transposed result may have to transpose it back, and so may a gate.
	isTransposed := p.estimateDotCost(b, a)+2*p.estimateTransposeCost(matrixSize) < p.estimateDotCost(a, b)
	if isTransposed {
		firstRowAxis := len(a.batch)
		firstColumnAxis := firstRowAxis + a.selectFreeAxes().rank()
		layout = slices.Concat(layout[:firstRowAxis], layout[firstColumnAxis:], layout[firstRowAxis:firstColumnAxis])
		a, b = b, a
	}
	result := p.newTemporaryView(selectElements(n.shape.Dimensions, layout)...)
	batchSize := a.selectAxes(a.batch...).size()
	matrixDims := []int{batchSize, a.selectFreeAxes().size(), b.selectFreeAxes().size()}
	e := p.newEpilogue(n, layout)
	if e.bias.buffer != nil {
		e.bias = p.reshape(e.bias, matrixDims...)
	}
	if matrices := p.reshape(result, matrixDims...); !isTransposed && isSparse(n.inputs[0]) && p.suitsSparseKernel(b) {
		p.emitSparseProduct(matrices, a, b, e)
	} else {
		p.emitMatrixProduct(matrices, a, b, e)
	}
	return result.unpermuteAxes(layout...)
}

// newMatrixProduct returns a product without tiles, and the stride of its bias from one matrix to the next.
func (p *plan) newMatrixProduct(result, a, b view, e epilogue) (m *product, biasBatchStride int) {
	m = &product{set: p.set, a: a, b: b, c: result, epilogue: e, cRowStride: result.strides[1]}
	if e.bias.buffer == nil {
		return m, 0
	}
	m.biasRowStride = e.bias.strides[1]
	m.hasColumnBias = e.bias.strides[2] != 0
	return m, e.bias.strides[0]
}

// emitMatrixProduct writes a·b to result [batch, rows, columns], whose rows must be contiguous. The
// bias must have the dimensions of result, and be broadcast along its rows or its columns.
func (p *plan) emitMatrixProduct(result view, a, b dotOperand, e epilogue) {
	if !b.selectFreeAxes().isContiguous() {
		packed := p.packOperand(b, b.contracting, b.listFreeAxes(b.rank()))
		b = dotOperand{packed, dotAxes{batch: []int{0}, contracting: []int{1}}}
	}
	outerRows, rowCount, aRowStride := a.selectFreeAxes().splitInnermost()
	m, biasBatchStride := p.newMatrixProduct(result, a.view, b.view, e)
	m.aRowStride = aRowStride

	var taps []tap
	bTermOffsets := b.selectAxes(b.contracting...).listOffsets()
	for i, aTermOffset := range a.selectAxes(a.contracting...).listOffsets() {
		taps = append(taps, newTap(aTermOffset, bTermOffsets[i]))
	}
	taps = p.internTaps(taps)
	bMatrixOffsets := b.selectAxes(b.batch...).listOffsets()
	rowGroupOffsets := outerRows.listOffsets()
	for matrix, aMatrixOffset := range a.selectAxes(a.batch...).listOffsets() {
		for group, groupOffset := range rowGroupOffsets {
			m.addBlock(productBlock{
				taps:        taps,
				a:           aMatrixOffset + groupOffset,
				b:           bMatrixOffsets[matrix],
				c:           matrix*result.strides[0] + group*rowCount*m.cRowStride,
				bias:        matrix*biasBatchStride + group*rowCount*m.biasRowStride,
				rowCount:    rowCount,
				columnCount: result.dims[2],
			})
		}
	}
	p.emitProduct("product", m)
}
