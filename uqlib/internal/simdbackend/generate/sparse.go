package main

// sparseChunkSize matches the constant of the same name in package simdbackend.
const sparseChunkSize = 64

// writeSparseProductKernel emits sparseProduct, and returns its name. Its tile is one row of one block.
func (g *generator) writeSparseProductKernel() string {
	w := g.newProductWriter(1, g.accumulatorCount)
	return w.writeKernel("sparseProduct", w.writeSparseLoop)
}

// writeSparseLoop builds a bit mask of the nonzero values in each chunk of the row of a, and visits its set bits.
func (w productWriter) writeSparseLoop() {
	const (
		aChunk = firstARowRegister + 1 + iota
		bChunk
		bTermStride
		chunkCount
	)
	const nonzeroBits = tapRegister
	const log2FloatBytes, log2ChunkSize = 2, 6
	multiplier, loaded := w.temporaries[0], w.temporaries[1:]
	zero := multiplier

	w.emit(move, aChunk, firstARowRegister)
	w.emit(move, bChunk, bRegister)
	w.loadOperandsField(bTermStride, "bTermStride")
	w.loadRunField(chunkCount, "tapCount")
	w.emitLabel("chunk")
	w.zeroVectors(zero)
	w.emit(move, nonzeroBits, formatImmediate(0))
	for first := 0; first < sparseChunkSize; first += w.vectorBytes / floatBytes {
		w.loadVector(loaded[0], newAddress(aChunk, floatBytes*first))
		w.emit(extractNonzeroBits, aIndexRegister, loaded[0], zero)
		if first > 0 {
			w.emit(shiftIntegerLeft, aIndexRegister, first)
		}
		w.emit(orInteger, nonzeroBits, aIndexRegister)
	}
	w.emit(move, aIndexRegister, formatImmediate(1))
	w.emit(branchIfLess, aIndexRegister, chunkCount, "scan")
	w.loadOperandsField(aIndexRegister, "lastChunkMask")
	w.emit(andInteger, nonzeroBits, aIndexRegister)
	w.emitLabel("scan")
	w.emit(branchIfZero, nonzeroBits, "nextChunk")

	w.emitLoopLabel("term")
	w.emit(popLowestBit, aIndexRegister, nonzeroBits, bIndexRegister)
	w.emit(move, bIndexRegister, aIndexRegister)
	w.emit(multiplyInteger, bIndexRegister, bTermStride)
	w.emit(addInteger, bIndexRegister, bChunk)
	w.emit(shiftIntegerLeft, aIndexRegister, log2FloatBytes)
	w.loadMultiplier(w.generator, multiplier, newIndexedAddress(aChunk, aIndexRegister))
	w.addScaledMemory(w.generator, w.accumulators[0], newAddress(bIndexRegister, 0), multiplier, loaded)
	w.emit(branchIfNonzero, nonzeroBits, "term")

	w.emitLabel("nextChunk")
	w.emit(addInteger, aChunk, formatImmediate(floatBytes*sparseChunkSize))
	w.emit(move, bIndexRegister, bTermStride)
	w.emit(shiftIntegerLeft, bIndexRegister, log2ChunkSize)
	w.emit(addInteger, bChunk, bIndexRegister)
	w.emit(decrementAndLoop, chunkCount, "chunk")
}
