package main

// Registers of the copy kernels.
const (
	destinationRegister register = iota
	sourceRegister
	destinationStrideRegister
	sourceStrideRegister
	countRegister
	firstFreeCopyRegister
)

var copyParameters = []string{"destination *float32", "source *float32", "destinationStride int", "sourceStride int"}

// writeCopyKernel emits copyRows, or fillRows if isFill is set, and returns its name.
func (g *generator) writeCopyKernel(name string, isFill bool) string {
	const lastOffset, offset = firstFreeCopyRegister, firstFreeCopyRegister + 1
	const values vector = 0
	copyVector := func(offset register) {
		if !isFill {
			g.loadVector(values, newIndexedAddress(sourceRegister, offset))
		}
		g.storeVector(values, newIndexedAddress(destinationRegister, offset))
	}

	name = g.beginFunction(name, append(copyParameters, "rowCount int", "rowBytes int")...)
	g.loadArguments(
		destinationRegister, sourceRegister, destinationStrideRegister, sourceStrideRegister, countRegister, lastOffset)
	g.emit(subtractInteger, lastOffset, formatImmediate(g.vectorBytes))
	g.emitLabel("row")
	if isFill {
		g.broadcast(g, values, newAddress(sourceRegister, 0))
	}
	g.emit(move, offset, formatImmediate(0))
	g.emitLabel("vector")
	copyVector(offset)
	g.emit(addInteger, offset, formatImmediate(g.vectorBytes))
	g.emit(branchIfLess, offset, lastOffset, "vector")
	copyVector(lastOffset) // The last vector may overlap the one before it.
	g.emit(addInteger, destinationRegister, destinationStrideRegister)
	g.emit(addInteger, sourceRegister, sourceStrideRegister)
	g.emit(decrementAndLoop, countRegister, "row")
	g.emit(returnFromKernel)
	return name
}

// maxTransposeBytes is the widest vector that has a transpose kernel of its own.
const maxTransposeBytes = 32

// writeTransposeKernel emits transpose, and returns its name. Two rounds of interleaving transpose
// a 4×4 matrix in each group of four lanes.
func (g *generator) writeTransposeKernel() string {
	if g.vectorBytes > maxTransposeBytes {
		return "transposeAVX2"
	}
	const groupSize = 4
	const groupStride, pointer = firstFreeCopyRegister, firstFreeCopyRegister + 1
	rows, temporaries := listVectors(0, groupSize), listVectors(groupSize, groupSize)
	interleave := func(destinations, sources []vector) {
		for i := range groupSize / 2 {
			g.emit(interleaveLow, destinations[2*i], sources[i], sources[i+groupSize/2])
			g.emit(interleaveHigh, destinations[2*i+1], sources[i], sources[i+groupSize/2])
		}
	}

	name := g.beginFunction("transpose", append(copyParameters, "blockCount int")...)
	g.loadArguments(destinationRegister, sourceRegister, destinationStrideRegister, sourceStrideRegister, countRegister)
	g.emit(move, groupStride, sourceStrideRegister)
	g.emit(addInteger, groupStride, groupStride)
	g.emit(addInteger, groupStride, groupStride)
	g.emitLoopLabel("block")
	g.emit(move, pointer, sourceRegister)
	for _, row := range rows {
		g.loadLaneGroups(g, row, pointer, groupStride)
		g.emit(addInteger, pointer, sourceStrideRegister)
	}
	interleave(temporaries, rows)
	interleave(rows, temporaries)
	for _, row := range rows {
		g.storeVector(row, newAddress(destinationRegister, 0))
		g.emit(addInteger, destinationRegister, destinationStrideRegister)
	}
	g.emit(addInteger, sourceRegister, formatImmediate(groupSize*floatBytes))
	g.emit(decrementAndLoop, countRegister, "block")
	g.emit(returnFromKernel)
	return name
}
