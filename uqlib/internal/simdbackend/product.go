package simdbackend

import (
	"fmt"
	"math"
	"unsafe"
)

// epilogue is the elementwise work that a product kernel does before it stores a tile.
type epilogue struct {
	// bias, if it has a buffer, is broadcast to the dimensions of the result.
	bias view
	// gate, if it has a buffer, has the same layout as the result's buffer.
	gate    view
	hasReLU bool
}

// newEpilogue returns the fused operations of n, for a result that is stored with its axes in the order of layout.
func (p *plan) newEpilogue(n *node, layout []int) epilogue {
	e := epilogue{hasReLU: n.hasReLU}
	if n.bias != nil {
		e.bias = p.makeContiguous(p.resolveView(n.bias)).broadcastTo(n.shape.Dimensions).selectAxes(layout...)
	}
	if n.gate != nil {
		e.gate = p.makeContiguous(p.resolveView(n.gate).broadcastTo(n.shape.Dimensions).selectAxes(layout...))
	}
	return e
}

// product collects the tiles of c = epilogue(bias + a·b). Matrix products, convolutions, pools and
// sums all lower to it. The rows of b and c are contiguous, and a may have any strides.
type product struct {
	set     *instructionSet
	a, b, c view
	epilogue
	aRowStride, cRowStride, biasRowStride int
	// hasColumnBias says that the bias varies along the columns. Otherwise it is constant along each row.
	hasColumnBias bool

	// Only a sparse product sets these; see productOperands.
	bTermStride   int
	lastChunkMask uint64

	runs []tileRun
	// lastShape is the tile shape of the last run.
	lastShape tileShape
}

// productBlock is a rectangle of c whose elements share their taps. Offsets count values from the
// start of each operand's view.
type productBlock struct {
	taps                  []tap
	a, b, c, bias         int
	rowCount, columnCount int
}

func newTap(a, b int) tap { return tap{toBytes(a), toBytes(b)} }

// internTaps returns one shared copy of equal tap lists, which keeps them in cache across unrolled training steps.
func (p *plan) internTaps(taps []tap) []tap {
	key := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(taps))), len(taps)*int(unsafe.Sizeof(tap{})))
	if _, ok := p.tapsByBytes[key]; !ok {
		p.tapsByBytes[key] = taps
	}
	return p.tapsByBytes[key]
}

type tileShape struct{ rowCount, vectorCount int }

// estimateCost returns the time of one tile, in units of one vector multiply-add. The limit is
// the multiply-adds, the loads, or the latency of the accumulators.
func (s tileShape) estimateCost(tapCount int) int {
	const minIndependentAccumulators, callOverhead = 8, 16
	accumulatorCount := s.rowCount * s.vectorCount
	costPerTap := max(accumulatorCount, s.rowCount+s.vectorCount+2, minIndependentAccumulators)
	return tapCount*costPerTap + 2*accumulatorCount + callOverhead
}

// estimateTilingCost returns the cost of covering a block with full tiles, and smaller ones for the
// remainder along each axis. It returns false if one of these shapes has no kernel.
func (set *instructionSet) estimateTilingCost(shape, block tileShape, tapCount int) (cost int, ok bool) {
	for _, rows := range splitWithRemainder(block.rowCount, shape.rowCount) {
		for _, vectors := range splitWithRemainder(block.vectorCount, shape.vectorCount) {
			if set.productKernels[rows.length][vectors.length] == nil {
				return 0, false
			}
			cost += rows.count * vectors.count * tileShape{rows.length, vectors.length}.estimateCost(tapCount)
		}
	}
	return cost, true
}

// segments is count equal parts of a range.
type segments struct{ length, count int }

// splitWithRemainder divides total into parts of the given length, and one shorter part if necessary.
func splitWithRemainder(total, length int) []segments {
	parts := []segments{{length, total / length}}
	if total%length != 0 {
		parts = append(parts, segments{total % length, 1})
	}
	return parts
}

// selectTileShape returns the cheapest tile shape for a block, and its estimated cost.
func (set *instructionSet) selectTileShape(rowCount, columnCount, tapCount int) (best tileShape, bestCost int) {
	bestCost = math.MaxInt
	block := tileShape{rowCount, divideRoundingUp(columnCount, set.laneCount)}
	maxVectorCount := min(max(columnCount/set.laneCount, 1), maxTileVectors)
	for tileRows := min(rowCount, maxTileRows); tileRows > 0; tileRows-- {
		for tileVectors := maxVectorCount; tileVectors > 0; tileVectors-- {
			shape := tileShape{tileRows, tileVectors}
			if cost, ok := set.estimateTilingCost(shape, block, tapCount); ok && cost < bestCost {
				best, bestCost = shape, cost
			}
		}
	}
	return best, bestCost
}

// minRowTilesForPanels is the number of tiles down a block from which it pays to finish each panel
// of columns before the next, so that the panel of b stays in the L1 cache.
const minRowTilesForPanels = 4

// addBlock covers a block with tiles.
func (m *product) addBlock(block productBlock) {
	shape, _ := m.set.selectTileShape(block.rowCount, block.columnCount, len(block.taps))
	tileWidth := shape.vectorCount * m.set.laneCount
	if block.rowCount >= minRowTilesForPanels*shape.rowCount {
		for column := 0; column < block.columnCount; column += tileWidth {
			for row := 0; row < block.rowCount; row += shape.rowCount {
				m.addTile(block, shape, row, column)
			}
		}
		return
	}
	for row := 0; row < block.rowCount; row += shape.rowCount {
		for column := 0; column < block.columnCount; column += tileWidth {
			m.addTile(block, shape, row, column)
		}
	}
}

// addTile clips a tile to its block. A partial last vector is moved left to overlap its neighbour,
// and is masked only if the block is narrower than one vector.
func (m *product) addTile(block productBlock, shape tileShape, row, column int) {
	laneCount := m.set.laneCount
	rowCount := min(shape.rowCount, block.rowCount-row)
	vectorCount := min(shape.vectorCount, divideRoundingUp(block.columnCount-column, laneCount))
	column = max(min(column, block.columnCount-vectorCount*laneCount), 0)
	biasOffset := row * m.biasRowStride
	if m.hasColumnBias {
		biasOffset = column
	}
	tile := tileRun{
		kernel:    m.set.productKernels[rowCount][vectorCount],
		taps:      unsafe.SliceData(block.taps),
		tapCount:  int32(len(block.taps)),
		tileCount: 1,
		a:         toBytes(m.a.start + block.a + row*m.aRowStride),
		b:         toBytes(m.b.start + block.b + column),
		c:         toBytes(m.c.start + block.c + row*m.cRowStride + column),
		bias:      toBytes(m.bias.start + block.bias + biasOffset),
	}
	if block.columnCount < laneCount {
		tile.mask = getLaneMask(block.columnCount)
	}
	shape = tileShape{rowCount, vectorCount}
	if shape != m.lastShape || !m.runs[len(m.runs)-1].tryAppend(tile) {
		m.runs = append(m.runs, tile)
	}
	m.lastShape = shape
}

// maxTapsPerRun bounds one kernel call, because the runtime cannot preempt assembly.
const maxTapsPerRun = 1 << 16

// tryAppend extends the run by a tile of the same shape, if the tile's offsets continue its steps.
func (r *tileRun) tryAppend(tile tileRun) bool {
	if tile.taps != r.taps || tile.tapCount != r.tapCount || tile.mask != r.mask ||
		int(r.tileCount)*int(r.tapCount) >= maxTapsPerRun {
		return false
	}
	distances := [...]int32{tile.a - r.a, tile.b - r.b, tile.c - r.c, tile.bias - r.bias}
	for i, step := range [...]*int32{&r.aStep, &r.bStep, &r.cStep, &r.biasStep} {
		if r.tileCount == 1 {
			*step = distances[i]
		} else if int(*step)*int(r.tileCount) != int(distances[i]) {
			return false
		}
	}
	r.tileCount++
	return true
}

// emitProduct emits a step that runs all tiles of m.
func (p *plan) emitProduct(name string, m *product) {
	template := productOperands{
		aRowStride:    floatBytes * m.aRowStride,
		cRowStride:    floatBytes * m.cRowStride,
		biasRowStride: floatBytes * m.biasRowStride,
		bTermStride:   floatBytes * m.bTermStride,
		lastChunkMask: m.lastChunkMask,
	}
	if m.hasReLU {
		template.hasReLU = 1
	}
	name = fmt.Sprintf("%s of %v and %v in %d runs%s", name, m.a.dims, m.b.dims, len(m.runs), m.describe())
	p.emitStep(name, func(f *frame) {
		operands := &f.productOperands
		*operands = template
		operands.a = f.getBasePointer(&m.a)
		operands.b = f.getBasePointer(&m.b)
		operands.c = f.getBasePointer(&m.c)
		if m.hasColumnBias {
			operands.columnBias = f.getBasePointer(&m.bias)
		} else {
			operands.rowBias = f.getBasePointer(&m.bias)
		}
		if m.gate.buffer != nil {
			operands.gate = unsafe.Pointer(&f.arena[m.gate.index()])
		}
		for i := range m.runs {
			m.runs[i].kernel(operands, &m.runs[i])
		}
	}, m.c, m.a, m.b, m.bias, m.gate)
}

func (e epilogue) describe() (description string) {
	if e.bias.buffer != nil {
		description += ", bias"
	}
	if e.hasReLU {
		description += ", ReLU"
	}
	if e.gate.buffer != nil {
		description += ", gate"
	}
	return description
}
