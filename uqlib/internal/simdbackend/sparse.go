package simdbackend

import (
	"math"

	"github.com/gomlx/compute"
)

// isSparse reports whether n is the output or the gradient of a ReLU, of which about half is zero.
func isSparse(n *node) bool {
	switch n.op {
	case compute.OpTypeReshape, compute.OpTypeTranspose, compute.OpTypeMul: // Dropout multiplies by a mask.
		return isSparse(n.inputs[0])
	case compute.OpTypeMax, compute.OpTypeWhere:
		return isZero(n.inputs[len(n.inputs)-1])
	default:
		return n.hasReLU || n.gate != nil
	}
}

// suitsSparseKernel reports whether skipping zeros pays for a product with b. The sparse kernel loads
// one vector of b for each multiply-add, so each matrix of b must fit in the L1 cache.
func (p *plan) suitsSparseKernel(b dotOperand) bool {
	const minTermCount, maxMatrixBytes = 32, 32 << 10
	termCount, columnCount := b.selectAxes(b.contracting...).size(), b.selectFreeAxes().size()
	return termCount >= minTermCount && columnCount%p.set.blockSize == 0 &&
		floatBytes*termCount*columnCount <= maxMatrixBytes
}

// emitSparseProduct is like emitMatrixProduct, but skips the terms in which a is zero. It adds the others
// in the same order, so the result differs only where b is not finite: there 0·b is 0, not NaN.
func (p *plan) emitSparseProduct(result view, a, b dotOperand, e epilogue) {
	aMatrices := p.packOperand(a, a.listFreeAxes(a.rank()), a.contracting)
	bMatrices := p.packOperand(b, b.contracting, b.listFreeAxes(b.rank()))
	termCount := aMatrices.dims[2]
	chunkCount := divideRoundingUp(termCount, sparseChunkSize)
	m, biasBatchStride := p.newMatrixProduct(result, aMatrices, bMatrices, e)
	m.bTermStride = bMatrices.strides[1]
	m.lastChunkMask = math.MaxUint64 >> (chunkCount*sparseChunkSize - termCount)

	const maxRowsPerRun = maxTapsPerRun / sparseChunkSize
	for matrix := range result.dims[0] {
		for column := 0; column < result.dims[2]; column += p.set.blockSize {
			for row := 0; row < result.dims[1]; row += maxRowsPerRun {
				m.runs = append(m.runs, tileRun{
					kernel:    p.set.sparseProduct,
					tapCount:  int32(chunkCount),
					tileCount: int32(min(maxRowsPerRun, result.dims[1]-row)),
					a:         toBytes(aMatrices.start + matrix*aMatrices.strides[0] + row*termCount),
					b:         toBytes(bMatrices.start + matrix*bMatrices.strides[0] + column),
					c:         toBytes(result.start + matrix*result.strides[0] + row*m.cRowStride + column),
					bias:      toBytes(e.bias.start + matrix*biasBatchStride + column),
					aStep:     toBytes(termCount),
					cStep:     toBytes(m.cRowStride),
				})
			}
		}
	}
	p.emitProduct("sparse product", m)
}
