package simdbackend

import (
	"fmt"
	"os"
	"strconv"
	"unsafe"
)

const (
	floatBytes = 4
	// maxLaneCount is the number of values in the widest vector, and in a cache line.
	maxLaneCount = 16
	// maxTileRows and maxTileVectors bound the shape of a product tile. A dot tile always has maxTileRows rows.
	maxTileRows    = 5
	maxTileVectors = 8
	maxDotTerms    = 4
	// sparseChunkSize is the number of terms that the sparse product kernel scans at a time.
	sparseChunkSize = 64
	// maxOverread is the number of values that a kernel may read past the end of an operand.
	maxOverread = 128
	// transposeBlockRows is the number of destination rows in a block of the transpose kernel.
	transposeBlockRows = 4
)

// instructionSet is the generated assembly for one target. The structs below are the kernels'
// arguments. All of their offsets and strides are in bytes, and all counts must be positive, except
// tileRun.tapCount.
type instructionSet struct {
	name      string
	laneCount int
	// blockSize is the number of values that one instruction of a program processes.
	blockSize int
	// dotTermCount is the number of rows of b in a dot tile.
	dotTermCount int
	// transposeLaneCount is the number of destination columns in a block of the transpose kernel.
	transposeLaneCount int

	productKernels productKernelTable
	// sparseProduct skips the zeros in a, whose rows must be contiguous. Its tile is one row of one
	// block. It ignores tileRun.taps, and tileRun.tapCount is its number of chunks of terms.
	sparseProduct productKernel
	// accumulateDots runs the tiles from first to last, inclusive.
	accumulateDots func(operands *dotOperands, first, last *dotTile)
	// sumRows sums consecutive rows. tailMask selects the lanes that follow a row's last full vector.
	sumRows func(destination, source *float32, rowCount, rowBytes int, tailMask *int32)
	// copyRows copies rows of at least one vector, and fillRows fills each with the first value of its source row.
	copyRows, fillRows func(destination, source *float32, destinationStride, sourceStride, rowCount, rowBytes int)
	// transpose writes blockCount blocks, one below the other.
	transpose func(destination, source *float32, destinationStride, sourceStride, blockCount int)
	// runProgram runs a program on each block in the byte range [start, end).
	runProgram func(arena unsafe.Pointer, program *instruction, start, end int)
	handlers   *handlerTable
}

// maxBitsEnvVar names the environment variable that limits the vector width, to test narrower kernels.
const maxBitsEnvVar = "DEEPUQ_SIMD_BITS"

// selectInstructionSet returns the widest instruction set that the processor and maxBitsEnvVar allow.
func selectInstructionSet() (*instructionSet, error) {
	sets, err := listInstructionSets()
	if err != nil {
		return nil, err
	}
	setting := os.Getenv(maxBitsEnvVar)
	if setting == "" {
		return sets[0], nil
	}
	maxBits, err := strconv.Atoi(setting)
	for _, set := range sets {
		if err == nil && 8*floatBytes*set.laneCount <= maxBits {
			return set, nil
		}
	}
	return nil, fmt.Errorf("%s=%s is not a vector width: use 128, 256 or 512", maxBitsEnvVar, setting)
}

type productKernel = func(*productOperands, *tileRun)

// productKernelTable is indexed by a tile's row count and vector count. Shapes that do not fit in registers are nil.
type productKernelTable [maxTileRows + 1][maxTileVectors + 1]productKernel

// productOperands are the arguments that all tiles of c = epilogue(bias + a·b) share.
type productOperands struct {
	a, b, c unsafe.Pointer
	// At most one bias is set: one value for each row, or one for each column.
	rowBias, columnBias unsafe.Pointer
	// If gate is set, c is zero unless the element of gate at the same offset is positive.
	gate                                  unsafe.Pointer
	hasReLU                               int
	aRowStride, cRowStride, biasRowStride int
	// Only sparseProduct reads these. lastChunkMask has one bit for each term in the last chunk.
	bTermStride   int
	lastChunkMask uint64
}

// tap is one term of a product's sum: the offsets of a value in each row of a, and of a row of b.
type tap struct{ a, b int32 }

// tileRun is a sequence of tiles of one shape whose offsets advance by constant steps.
type tileRun struct {
	kernel productKernel
	taps   *tap
	// mask, if set, selects the lanes that are stored. Only tiles of one vector support it.
	mask                          *int32
	tapCount, tileCount           int32
	a, b, c, bias                 int32
	aStep, bStep, cStep, biasStep int32
}

// dotOperands are the arguments that all dot tiles share. A tile multiplies each of its rows of a by each
// of its rows of b, lane by lane, and adds the products to vectors of partial sums. A row consists of lines.
type dotOperands struct {
	a, b, sums unsafe.Pointer
	// lineBytes covers a line's full vectors. tailMask, if set, selects the lanes of one more.
	lineBytes                               int
	tailMask                                *int32
	aLineStride, bLineStride, sumsRowStride int
}

// dotTile gives the offsets of a tile's rows. Repeating a row of b with the same offset in sums has no effect.
type dotTile struct {
	a         [maxTileRows]int32
	b, sums   [maxDotTerms]int32
	lineCount int32
}

type opcode int

// handlerTable holds the code address for each opcode and variant. Bit i of the variant marks operand i as a scalar.
type handlerTable [opcodeCount][4]uintptr

// instruction is one operation of a fused loop.
type instruction struct {
	handler uintptr
	// A vector operand is at arena + offsets[i] + (the block's offset & blockMasks[i]).
	offsets    [2]int
	blockMasks [2]int32
}

var laneMasks = [2 * maxLaneCount]int32{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

// getLaneMask returns the mask of the first laneCount lanes of a vector.
func getLaneMask(laneCount int) *int32 { return &laneMasks[maxLaneCount-laneCount] }

// toBytes converts an offset in values to one in bytes.
func toBytes(offset int) int32 { return int32(floatBytes * offset) }
