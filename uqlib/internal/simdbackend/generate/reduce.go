package main

import "fmt"

// dotTermCount returns the number of rows of b in one tile of the dot product kernel.
func (g *generator) dotTermCount() int { return (g.vectorCount - 2) / (maxTileRows + 1) & ^1 }

// writeDotKernel emits accumulateDots, and returns its name.
func (g *generator) writeDotKernel() string {
	const (
		tile register = iota
		index
		end
		lineCount
		temporary
		firstA
		firstB = firstA + maxTileRows
	)
	termCount := g.dotTermCount()
	getAccumulator := func(row, term int) vector { return vector(row*termCount + term) }
	bVectors := listVectors(getAccumulator(maxTileRows, 0), termCount)
	aVector := bVectors[termCount-1] + 1
	mask := aVector + 1

	loadOperandsField := func(destination register, field string) {
		g.loadArgument(destination, "operands")
		g.emit(move, destination, g.formatField(destination, "dotOperands_"+field))
	}
	loadTileOffset := func(destination register, field string, i int) {
		g.emit(loadInt32, destination, g.formatField(tile, fmt.Sprintf("(dotTile_%s+%d)", field, floatBytes*i)))
	}
	loadPointers := func(first register, count int, field string) {
		loadOperandsField(temporary, field)
		for i := range count {
			loadTileOffset(first+register(i), field, i)
			g.emit(addInteger, first+register(i), temporary)
		}
	}
	advancePointers := func(first register, count int, strideField string) {
		loadOperandsField(temporary, strideField)
		for i := range register(count) {
			g.emit(addInteger, first+i, temporary)
		}
	}
	transferSums := func(transfer func(vector, address)) {
		loadOperandsField(temporary, "sums")
		loadOperandsField(end, "sumsRowStride")
		for term := range termCount {
			loadTileOffset(index, "sums", term)
			for row := range maxTileRows {
				transfer(getAccumulator(row, term), newIndexedAddress(temporary, index))
				g.emit(addInteger, index, end)
			}
		}
	}
	accumulate := func(isMasked bool) {
		load := func(destination vector, base register) {
			g.loadVector(destination, newIndexedAddress(base, index))
			if isMasked {
				g.emit(and, destination, destination, mask)
			}
		}
		for term, b := range bVectors {
			load(b, firstB+register(term))
		}
		for row := range maxTileRows {
			load(aVector, firstA+register(row))
			for term, b := range bVectors {
				g.emit(addProduct, getAccumulator(row, term), aVector, b)
			}
		}
	}

	name := g.beginFunction("accumulateDots", "operands *dotOperands", "first *dotTile", "last *dotTile")
	g.loadArgument(tile, "first")
	g.emitLabel("tile")
	loadPointers(firstA, maxTileRows, "a")
	loadPointers(firstB, termCount, "b")
	transferSums(g.loadVector)
	loadTileOffset(lineCount, "lineCount", 0)
	loadOperandsField(end, "lineBytes")
	g.emitLabel("line")
	g.emit(move, index, formatImmediate(0))
	g.emit(branchIfZero, end, "tail")
	g.emitLoopLabel("vector")
	accumulate(false)
	g.emit(addInteger, index, formatImmediate(g.vectorBytes))
	g.emit(branchIfLess, index, end, "vector")
	g.emitLabel("tail")
	loadOperandsField(temporary, "tailMask")
	g.emit(branchIfZero, temporary, "nextLine")
	g.loadVector(mask, newAddress(temporary, 0))
	accumulate(true)
	g.emitLabel("nextLine")
	advancePointers(firstA, maxTileRows, "aLineStride")
	advancePointers(firstB, termCount, "bLineStride")
	g.emit(decrementAndLoop, lineCount, "line")
	transferSums(g.storeVector)
	g.emit(move, index, tile)
	g.emit(addInteger, tile, formatImmediate("dotTile__size"))
	g.loadArgument(temporary, "last")
	g.emit(branchIfLess, index, temporary, "tile")
	g.emit(returnFromKernel)
	return name
}

// writeSumKernel emits sumRows, and returns its name.
func (g *generator) writeSumKernel() string {
	const (
		destination register = iota
		source
		rowCount
		rowBytes
		tailMask
		pointer
		limit
	)
	const unrollFactor = 4
	sums, loaded := listVectors(0, unrollFactor), listVectors(unrollFactor, unrollFactor)
	const mask vector = 2 * unrollFactor

	// writeLoop adds vectorCount vectors at a time while that many remain in the row.
	writeLoop := func(vectorCount int) {
		head, exit := fmt.Sprint("add", vectorCount), fmt.Sprint("exit", vectorCount)
		g.emit(move, limit, source)
		g.emit(subtractInteger, limit, formatImmediate(vectorCount*g.vectorBytes))
		g.emitLabel(head)
		g.emit(branchIfLess, limit, pointer, exit)
		g.loadVectors(g, loaded[:vectorCount], newAddress(pointer, 0))
		for i, sum := range sums[:vectorCount] {
			g.emit(add, sum, sum, loaded[i])
		}
		g.emit(addInteger, pointer, formatImmediate(vectorCount*g.vectorBytes))
		g.emit(jump, head)
		g.emitLabel(exit)
	}

	name := g.beginFunction("sumRows",
		"destination *float32", "source *float32", "rowCount int", "rowBytes int", "tailMask *int32")
	g.loadArguments(destination, source, rowCount, rowBytes, tailMask)
	g.loadVector(mask, newAddress(tailMask, 0))
	g.emitLabel("row")
	g.emit(move, pointer, source)
	g.emit(addInteger, source, rowBytes)
	g.zeroVectors(sums...)
	writeLoop(unrollFactor)
	writeLoop(1)
	g.loadVector(loaded[0], newAddress(pointer, 0))
	g.emit(and, loaded[0], loaded[0], mask)
	for _, partialSum := range append(sums[1:], loaded[0]) {
		g.emit(add, sums[0], sums[0], partialSum)
	}
	g.storeLaneSum(g, sums[0], loaded[0], destination)
	g.emit(addInteger, destination, formatImmediate(floatBytes))
	g.emit(decrementAndLoop, rowCount, "row")
	g.emit(returnFromKernel)
	return name
}
