package simdbackend

import "slices"

// getReducedAxes returns the axes of a reduction. An empty list stands for all.
func getReducedAxes(n *node) []int {
	if axes := n.attributes.([]int); len(axes) > 0 {
		return axes
	}
	return listOtherAxes(n.inputs[0].shape.Rank())
}

// lowerReduceSum keeps the layout of its input. If a kept axis is innermost, the sum is a product
// with a row of ones. Otherwise it adds along contiguous rows.
func (p *plan) lowerReduceSum(n *node) view {
	x := p.resolveView(n.inputs[0])
	reducedAxes := x.sortAxesByLayout(getReducedAxes(n))
	keptAxes := x.sortAxesByLayout(listOtherAxes(x.rank(), reducedAxes))
	result := p.newTemporaryView(selectElements(x.dims, keptAxes)...)
	outer, length, stride := x.selectAxes(keptAxes...).splitInnermost()
	if stride == 1 && length > 1 {
		m := &product{set: p.set, a: p.getScalar(1), b: x, c: result}
		var taps []tap
		for _, offset := range x.selectAxes(reducedAxes...).listOffsets() {
			taps = append(taps, newTap(0, offset))
		}
		taps = p.internTaps(taps)
		for i, offset := range outer.listOffsets() {
			m.addBlock(productBlock{taps: taps, b: offset, c: i * length, rowCount: 1, columnCount: length})
		}
		p.emitProduct("column sums", m)
	} else {
		p.emitRowSums(result, p.makeContiguous(x.selectAxes(slices.Concat(keptAxes, reducedAxes)...)))
	}
	resultAxes := make([]int, len(keptAxes))
	for i, axis := range slices.Sorted(slices.Values(keptAxes)) {
		resultAxes[i] = slices.Index(keptAxes, axis)
	}
	return result.selectAxes(resultAxes...)
}

// emitRowSums splits x into one row for each element of result, and sums each row. Both must be contiguous.
func (p *plan) emitRowSums(result, x view) {
	rowCount := result.size()
	rowSize := x.size() / rowCount
	sumRows, tailMask := p.set.sumRows, getLaneMask(rowSize%p.set.laneCount)
	p.emitStep("row sums", func(f *frame) {
		sumRows(&f.arena[result.index()], &f.arena[x.index()], rowCount, floatBytes*rowSize, tailMask)
	}, result, x)
}

// lowerReduceExtremum halves each reduced axis repeatedly. The halves of an odd length overlap, which
// does not change a maximum or a minimum.
func (p *plan) lowerReduceExtremum(n *node, code opcode) view {
	x := p.resolveView(n.inputs[0])
	reducedAxes := getReducedAxes(n)
	for _, axis := range reducedAxes {
		for length := x.dims[axis]; length > 1; length = x.dims[axis] {
			half := divideRoundingUp(length, 2)
			x = p.apply(code, x.sliceAxis(axis, 0, half), x.sliceAxis(axis, length-half, length))
		}
	}
	return x.selectAxes(listOtherAxes(x.rank(), reducedAxes)...)
}

// poolAttributes describe a sum pool over the middle axes of [channel, row, column, batch].
type poolAttributes struct{ size, stride, padding [2]int }

func (p *plan) lowerSumPool(n *node) view {
	pool := n.attributes.(poolAttributes)
	x := p.makeContiguous(p.resolveView(n.inputs[0]))
	result := p.newTemporaryView(n.shape.Dimensions...)
	var channelBlocks []productBlock
	for row := range result.dims[1] {
		firstRow := row*pool.stride[0] - pool.padding[0]
		top, bottom := clipWindow(firstRow, pool.size[0], x.dims[1])
		for column := range result.dims[2] {
			firstColumn := column*pool.stride[1] - pool.padding[1]
			left, right := clipWindow(firstColumn, pool.size[1], x.dims[2])
			var taps []tap
			for i := top; i < bottom; i++ {
				for j := left; j < right; j++ {
					taps = append(taps, newTap(0, i*x.strides[1]+j*x.strides[2]))
				}
			}
			channelBlocks = append(channelBlocks, productBlock{
				taps:        p.internTaps(taps),
				b:           firstRow*x.strides[1] + firstColumn*x.strides[2],
				c:           row*result.strides[1] + column*result.strides[2],
				rowCount:    1,
				columnCount: x.dims[3],
			})
		}
	}
	m := &product{set: p.set, a: p.getScalar(1), b: x, c: result}
	for channel := range x.dims[0] {
		for _, block := range channelBlocks {
			block.b += channel * x.strides[0]
			block.c += channel * result.strides[0]
			m.addBlock(block)
		}
	}
	p.emitProduct("sum pool", m)
	return result
}
