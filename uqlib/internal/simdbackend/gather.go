package simdbackend

import (
	"unsafe"

	"github.com/gomlx/compute"
)

// getIndices returns the values of a contiguous int32 view.
func (f *frame) getIndices(v *view) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(&f.arena[v.index()])), v.size())
}

// lowerGather reads a table that is a parameter in place, since it may be an entire data set. As in
// XLA, an index out of range is clamped.
func (p *plan) lowerGather(n *node) view {
	tableNode := n.inputs[0]
	var table view
	var getTable func(f *frame) []float32
	if tableNode.op == compute.OpTypeParameter {
		inputIndex := tableNode.attributes.(int)
		getTable = func(f *frame) []float32 { return f.inputs[inputIndex] }
	} else {
		table = p.makeContiguous(p.resolveView(tableNode))
		getTable = func(f *frame) []float32 { return f.arena[table.index():][:table.size()] }
	}
	indices := p.makeContiguous(p.resolveView(n.inputs[1]))
	result := p.newTemporaryView(n.shape.Dimensions...)
	lastRow := tableNode.shape.Dim(0) - 1
	rowSize := tableNode.shape.Size() / tableNode.shape.Dim(0)
	p.emitStep("gather", func(f *frame) {
		source, destination := getTable(f), f.arena[result.index():]
		switch rowSize {
		case 1:
			gatherShortRows[[1]float32](destination, source, f.getIndices(&indices))
		case 2:
			gatherShortRows[[2]float32](destination, source, f.getIndices(&indices))
		default:
			for i, index := range f.getIndices(&indices) {
				copy(destination[i*rowSize:], source[min(max(int(index), 0), lastRow)*rowSize:][:rowSize])
			}
		}
	}, result, indices, table)
	return result
}

// gatherShortRows has a loop short enough for the processor to overlap the cache misses of many rows.
func gatherShortRows[Row [1]float32 | [2]float32](destination, source []float32, indices []int32) {
	var row Row
	table := unsafe.Slice((*Row)(unsafe.Pointer(&source[0])), len(source)/len(row))
	result := unsafe.Slice((*Row)(unsafe.Pointer(&destination[0])), len(indices))
	for i, index := range indices {
		result[i] = table[min(max(int(index), 0), len(table)-1)]
	}
}

// lowerScatterSum adds the updates to rows of a copy of the table. As in XLA, an index out of range is skipped.
func (p *plan) lowerScatterSum(n *node) view {
	indices := p.makeContiguous(p.resolveView(n.inputs[1]))
	updates := p.makeContiguous(p.resolveView(n.inputs[2]))
	result := p.newTemporaryView(n.shape.Dimensions...)
	p.emitCopy(result, p.resolveView(n.inputs[0]))
	rowCount := result.dims[0]
	rowSize := result.size() / rowCount
	p.emitStep("scatter", func(f *frame) {
		for i, index := range f.getIndices(&indices) {
			if index < 0 || int(index) >= rowCount {
				continue
			}
			row := f.arena[result.index()+int(index)*rowSize:][:rowSize]
			for column, update := range f.arena[updates.index()+i*rowSize:][:rowSize] {
				row[column] += update
			}
		}
	}, result, indices, updates)
	return result
}
