package main

import (
	"fmt"
	"slices"
	"strings"
)

// maxTileRows matches the constant of the same name in package simdbackend.
const maxTileRows = 5

// tileVectorCounts are the tile widths, each generated for the row counts whose accumulators fit in registers.
var tileVectorCounts = []int{1, 2, 3, 4, 8}

// Registers of a product kernel. Outside the tap loop, its four registers have the second set of names.
const (
	runRegister register = iota
	bRegister
	cOffsetRegister
	biasOffsetRegister
	tileCountRegister
	tapRegister
	tapCountRegister
	aIndexRegister
	bIndexRegister
	firstARowRegister

	operandsRegister  = tapCountRegister
	rowRegister       = aIndexRegister
	temporaryRegister = bIndexRegister
)

// productWriter emits the kernel for one tile shape.
type productWriter struct {
	*generator
	// accumulators holds the vectors of each row of the tile.
	accumulators [][]vector
	// temporaries are all other vector registers.
	temporaries []vector
}

func (g *generator) newProductWriter(rowCount, vectorCount int) productWriter {
	accumulatorCount := rowCount * vectorCount
	return productWriter{
		generator:    g,
		accumulators: slices.Collect(slices.Chunk(listVectors(0, accumulatorCount), vectorCount)),
		temporaries:  listVectors(vector(accumulatorCount), g.vectorCount-accumulatorCount),
	}
}

// writeProductKernels emits every tile shape, and returns the Go expression of their table.
func (g *generator) writeProductKernels() string {
	var table strings.Builder
	table.WriteString("productKernelTable{\n")
	for rowCount := 1; rowCount <= maxTileRows; rowCount++ {
		fmt.Fprintf(&table, "%d: {\n", rowCount)
		for _, vectorCount := range tileVectorCounts {
			// Several rows share the vectors of b, which must then stay in registers.
			if rowCount > 1 && (rowCount+1)*vectorCount+1 > g.vectorCount {
				continue
			}
			w := g.newProductWriter(rowCount, vectorCount)
			name := w.writeKernel(fmt.Sprintf("product%dx%d", rowCount, vectorCount), w.writeTapLoop)
			fmt.Fprintf(&table, "%d: %s,\n", vectorCount, name)
		}
		table.WriteString("},\n")
	}
	return table.String() + "}"
}

// writeKernel emits the loop over the tiles of a run, and returns the kernel's full name.
func (w productWriter) writeKernel(name string, writeAccumulation func()) string {
	name = w.beginFunction(name, "operands *productOperands", "run *tileRun")
	w.loadArguments(operandsRegister, runRegister)
	w.loadRunField(firstARowRegister, "a")
	w.loadOperandsField(temporaryRegister, "a")
	w.emit(addInteger, firstARowRegister, temporaryRegister)
	w.loadOperandsField(temporaryRegister, "aRowStride")
	for row := range register(len(w.accumulators) - 1) {
		w.emit(move, firstARowRegister+row+1, firstARowRegister+row)
		w.emit(addInteger, firstARowRegister+row+1, temporaryRegister)
	}
	w.loadRunField(bRegister, "b")
	w.loadOperandsField(temporaryRegister, "b")
	w.emit(addInteger, bRegister, temporaryRegister)
	w.loadRunField(cOffsetRegister, "c")
	w.loadRunField(biasOffsetRegister, "bias")
	w.loadRunField(tileCountRegister, "tileCount")

	w.emitLabel("tile")
	w.writeBias()
	writeAccumulation()
	w.emitLabel("epilogue")
	w.loadArgument(operandsRegister, "operands")
	w.writeEpilogue()

	w.loadRunField(temporaryRegister, "aStep")
	for row := range register(len(w.accumulators)) {
		w.emit(addInteger, firstARowRegister+row, temporaryRegister)
	}
	w.advanceByRunField(bRegister, "bStep")
	w.advanceByRunField(cOffsetRegister, "cStep")
	w.advanceByRunField(biasOffsetRegister, "biasStep")
	w.emit(decrementAndLoop, tileCountRegister, "tile")
	w.emit(returnFromKernel)
	return name
}

func (w productWriter) loadRunField(destination register, field string) {
	w.emit(loadInt32, destination, w.formatField(runRegister, "tileRun_"+field))
}

func (w productWriter) loadOperandsField(destination register, field string) {
	w.emit(move, destination, w.formatField(operandsRegister, "productOperands_"+field))
}

func (w productWriter) advanceByRunField(destination register, field string) {
	w.loadRunField(temporaryRegister, field)
	w.emit(addInteger, destination, temporaryRegister)
}

// loadOptionalField loads a field of the operands into rowRegister, and branches to label if it is zero.
func (w productWriter) loadOptionalField(field, label string) {
	w.loadOperandsField(rowRegister, field)
	w.emit(branchIfZero, rowRegister, label)
}

// visitRows adds offset to rowRegister, and calls visit for each row with rowRegister advanced by strideField.
func (w productWriter) visitRows(offset register, strideField string, visit func(row []vector, memory address)) {
	w.emit(addInteger, rowRegister, offset)
	w.loadOperandsField(temporaryRegister, strideField)
	for i, row := range w.accumulators {
		if i > 0 {
			w.emit(addInteger, rowRegister, temporaryRegister)
		}
		visit(row, newAddress(rowRegister, 0))
	}
}

// writeBias initializes the accumulators.
func (w productWriter) writeBias() {
	w.loadOptionalField("rowBias", "columnBias")
	w.visitRows(biasOffsetRegister, "biasRowStride", func(row []vector, memory address) {
		w.broadcast(w.generator, row[0], memory)
		for _, accumulator := range row[1:] {
			w.emit(moveVector, accumulator, row[0])
		}
	})
	w.emit(jump, "taps")
	w.emitLabel("columnBias")
	w.loadOptionalField("columnBias", "noBias")
	w.loadVectors(w.generator, w.accumulators[0], newIndexedAddress(rowRegister, biasOffsetRegister))
	for _, row := range w.accumulators[1:] {
		for column, accumulator := range row {
			w.emit(moveVector, accumulator, w.accumulators[0][column])
		}
	}
	w.emit(jump, "taps")
	w.emitLabel("noBias")
	w.zeroVectors(slices.Concat(w.accumulators...)...)
	w.emitLabel("taps")
}

func (w productWriter) writeTapLoop() {
	w.emit(move, tapRegister, w.formatField(runRegister, "tileRun_taps"))
	w.loadRunField(tapCountRegister, "tapCount")
	w.emit(branchIfZero, tapCountRegister, "epilogue")
	w.emitLoopLabel("tap")
	w.emit(loadInt32, aIndexRegister, w.formatField(tapRegister, "tap_a"))
	w.emit(loadInt32, bIndexRegister, w.formatField(tapRegister, "tap_b"))
	multiplier, bVectors := w.temporaries[0], w.temporaries[1:]
	source := newIndexedAddress(bRegister, bIndexRegister)
	if len(w.accumulators) == 1 {
		w.loadMultiplier(w.generator, multiplier, newIndexedAddress(firstARowRegister, aIndexRegister))
		w.addScaledMemory(w.generator, w.accumulators[0], source, multiplier, bVectors)
	} else {
		w.loadVectors(w.generator, bVectors[:len(w.accumulators[0])], source)
		for i, row := range w.accumulators {
			w.loadMultiplier(w.generator, multiplier, newIndexedAddress(firstARowRegister+register(i), aIndexRegister))
			for column, accumulator := range row {
				w.addScaledVector(w.generator, accumulator, bVectors[column], multiplier)
			}
		}
	}
	w.emit(addInteger, tapRegister, formatImmediate("tap__size"))
	w.emit(decrementAndLoop, tapCountRegister, "tap")
}

// writeEpilogue applies the ReLU and the gate, and stores the tile.
func (w productWriter) writeEpilogue() {
	zero, temporary := w.temporaries[0], w.temporaries[1]
	w.zeroVectors(zero)
	w.loadOptionalField("hasReLU", "gate")
	for _, accumulator := range slices.Concat(w.accumulators...) {
		w.emit(maximum, accumulator, zero, accumulator)
	}
	w.emitLabel("gate")
	w.loadOptionalField("gate", "store")
	w.visitRows(cOffsetRegister, "cRowStride", func(row []vector, memory address) {
		for _, accumulator := range row {
			w.loadVector(temporary, memory)
			w.emit(compareGreater, temporary, temporary, zero)
			w.emit(and, accumulator, accumulator, temporary)
			memory.offset += w.vectorBytes
		}
	})
	w.emitLabel("store")
	w.loadOperandsField(rowRegister, "c")
	if len(w.accumulators[0]) == 1 {
		w.writeMaskedStore()
	}
	w.visitRows(cOffsetRegister, "cRowStride", func(row []vector, memory address) {
		w.storeVectors(w.generator, row, memory)
	})
	if len(w.accumulators[0]) == 1 {
		w.emitLabel("next")
	}
}

// writeMaskedStore blends each row with memory if the run has a mask, since NEON has no masked store.
func (w productWriter) writeMaskedStore() {
	mask, previous := w.temporaries[0], w.temporaries[1]
	w.emit(move, temporaryRegister, w.formatField(runRegister, "tileRun_mask"))
	w.emit(branchIfZero, temporaryRegister, "unmasked")
	w.loadVector(mask, newAddress(temporaryRegister, 0))
	w.visitRows(cOffsetRegister, "cRowStride", func(row []vector, memory address) {
		w.loadVector(previous, memory)
		w.emit(selectLanes, previous, mask, row[0], previous)
		w.storeVector(previous, memory)
	})
	w.emit(jump, "next")
	w.emitLabel("unmasked")
}
