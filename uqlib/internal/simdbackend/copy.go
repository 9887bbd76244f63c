package simdbackend

import (
	"fmt"
	"slices"
	"unsafe"
)

// copyKey identifies the source of a copy.
type copyKey struct {
	buffer *buffer
	layout string
}

// makeContiguous returns the values of v in row-major order, and copies them if necessary.
func (p *plan) makeContiguous(v view) view {
	if v.isContiguous() {
		result := newRowMajorView(v.buffer, v.dims...)
		result.start = v.start
		return result
	}
	coalesced := v.coalesce()
	key := copyKey{v.buffer, fmt.Sprint(v.start, coalesced.dims, coalesced.strides)}
	result, ok := p.copyBySource[key]
	if !ok {
		result = p.newTemporaryView(v.dims...)
		p.emitCopy(result, v)
		p.copyBySource[key] = result
	}
	return newRowMajorView(result.buffer, v.dims...)
}

// reshape returns v with other dimensions, and copies it if necessary.
func (p *plan) reshape(v view, dims ...int) view {
	result, ok := v.reshape(dims...)
	if !ok {
		result, _ = p.makeContiguous(v).reshape(dims...)
	}
	return result
}

// lowerConcatenate stores the result in the layout of the first part.
func (p *plan) lowerConcatenate(n *node) view {
	axis := n.attributes.(int)
	result := p.newTemporaryViewWithLayout(n.shape.Dimensions, p.resolveView(n.inputs[0]).getLayout())
	start := 0
	for _, input := range n.inputs {
		part := p.resolveView(input)
		p.emitCopy(result.sliceAxis(axis, start, start+part.dims[axis]), part)
		start += part.dims[axis]
	}
	return result
}

func (p *plan) lowerPad(n *node) view {
	x, fill := p.resolveView(n.inputs[0]), p.resolveView(n.inputs[1])
	result := p.newTemporaryViewWithLayout(n.shape.Dimensions, x.getLayout())
	p.emitFill(result, fill)
	p.emitCopy(result.slice(n.attributes.(slicing), x.dims), x)
	return result
}

// emitFill sets every element of destination to a scalar.
func (p *plan) emitFill(destination, scalar view) {
	p.emitCopy(destination, scalar.broadcastTo(destination.dims))
}

// emitCopy copies between views of equal dimensions, one plane at a time. A plane's columns are the
// destination's innermost axis, and its rows are the axis along which the source is contiguous, if any.
func (p *plan) emitCopy(destination, source view) {
	layout := destination.getLayout()
	destination, source = coalesceJointly(destination.selectAxes(layout...), source.selectAxes(layout...))
	planeColumnAxis := destination.rank() - 1
	planeRowAxis := slices.Index(source.strides[:planeColumnAxis], 1)
	if planeRowAxis < 0 {
		planeRowAxis = slices.Index(source.dims, slices.Max(source.dims[:planeColumnAxis]))
	}
	outerAxes := listOtherAxes(destination.rank(), []int{planeRowAxis, planeColumnAxis})
	destinationOffsets := destination.selectAxes(outerAxes...).listOffsets()
	sourceOffsets := source.selectAxes(outerAxes...).listOffsets()
	name, copyPlane := planeCopy{
		set:         p.set,
		rowCount:    destination.dims[planeRowAxis],
		columnCount: destination.dims[planeColumnAxis],
		destination: planeStrides{destination.strides[planeRowAxis], destination.strides[planeColumnAxis]},
		source:      planeStrides{source.strides[planeRowAxis], source.strides[planeColumnAxis]},
	}.selectKernel()
	p.emitStep(name, func(f *frame) {
		for i, offset := range destinationOffsets {
			copyPlane(&f.arena[destination.index()+offset], &f.arena[source.index()+sourceOffsets[i]])
		}
	}, destination, source)
}

// coalesceJointly merges the axes that can be merged in both views, and leaves at least two.
func coalesceJointly(a, b view) (view, view) {
	dims := []int{1, 1}
	aStrides, bStrides := []int{0, 0}, []int{0, 0}
	for axis, dim := range a.dims {
		switch last := len(dims) - 1; {
		case dim == 1:
		case dims[last] == 1 || aStrides[last] == dim*a.strides[axis] && bStrides[last] == dim*b.strides[axis]:
			dims[last] *= dim
			aStrides[last], bStrides[last] = a.strides[axis], b.strides[axis]
		default:
			dims = append(dims, dim)
			aStrides, bStrides = append(aStrides, a.strides[axis]), append(bStrides, b.strides[axis])
		}
	}
	return view{a.buffer, a.start, dims, aStrides}, view{b.buffer, b.start, dims, bStrides}
}

type planeStrides struct{ row, column int }

// advance returns the address of an element of the plane that starts at origin.
func (s planeStrides) advance(origin *float32, row, column int) *float32 {
	return (*float32)(unsafe.Add(unsafe.Pointer(origin), floatBytes*(row*s.row+column*s.column)))
}

// planeCopy copies a matrix between two pairs of strides.
type planeCopy struct {
	set                   *instructionSet
	rowCount, columnCount int
	destination, source   planeStrides
}

func (c planeCopy) selectKernel() (name string, kernel func(destination, source *float32)) {
	storesVectors := c.destination.column == 1 && c.columnCount >= c.set.laneCount
	switch {
	case storesVectors && (c.source.column == 1 || c.source.column == 0):
		name, copyRows := "copy", c.set.copyRows
		if c.source.column == 0 {
			name, copyRows = "fill", c.set.fillRows
		}
		return name, func(destination, source *float32) {
			copyRows(destination, source,
				floatBytes*c.destination.row, floatBytes*c.source.row, c.rowCount, floatBytes*c.columnCount)
		}
	case c.destination.column == 1 && c.source.row == 1 &&
		c.rowCount >= transposeBlockRows && c.columnCount >= c.set.transposeLaneCount:
		return "transpose", c.transpose
	case c.rowCount > c.columnCount: // Make the longer axis the inner loop.
		c.rowCount, c.columnCount = c.columnCount, c.rowCount
		c.destination = planeStrides{c.destination.column, c.destination.row}
		c.source = planeStrides{c.source.column, c.source.row}
	}
	return "scalar copy", c.copyScalars
}

// transpose covers the plane with blocks. The last block along each axis may overlap the one before it.
func (c *planeCopy) transpose(destination, source *float32) {
	transposeBlocks := func(row, column, blockCount int) {
		c.set.transpose(c.destination.advance(destination, row, column), c.source.advance(source, row, column),
			floatBytes*c.destination.row, floatBytes*c.source.column, blockCount)
	}
	for first := 0; first < c.columnCount; first += c.set.transposeLaneCount {
		column := min(first, c.columnCount-c.set.transposeLaneCount)
		transposeBlocks(0, column, c.rowCount/transposeBlockRows)
		if c.rowCount%transposeBlockRows != 0 {
			transposeBlocks(c.rowCount-transposeBlockRows, column, 1)
		}
	}
}

func (c *planeCopy) copyScalars(destination, source *float32) {
	destinationStrides, sourceStrides := c.destination, c.source
	for row := range c.rowCount {
		for column := range c.columnCount {
			*destinationStrides.advance(destination, row, column) = *sourceStrides.advance(source, row, column)
		}
	}
}
