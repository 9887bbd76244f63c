package simdbackend

import (
	"unsafe"
)

// buffer is a range of the arena. Its size and offset count values.
type buffer struct {
	size, offset int
	isAllocated  bool
	// constant is the buffer's content if it never changes.
	constant []float32
	// producer is the fused loop that writes the buffer, if any.
	producer *fusedLoop
	// isBlockLocal marks a result that only its producer reads. It holds one block at a time.
	isBlockLocal bool
}

func divideRoundingUp(n, divisor int) int { return (n + divisor - 1) / divisor }

func roundUp(n, multiple int) int { return divideRoundingUp(n, multiple) * multiple }

// allocator reuses the most recently released buffer of equal size, which is the likeliest to be in cache.
type allocator struct {
	arenaSize         int
	freeOffsetsBySize map[int][]int
	// remainingReads counts the reads of each buffer that have not been passed yet.
	remainingReads map[*buffer]int
}

func (a *allocator) allocate(b *buffer) {
	if b.isAllocated { // Several steps may each write part of a buffer.
		return
	}
	b.isAllocated = true
	if offsets := a.freeOffsetsBySize[b.size]; len(offsets) > 0 {
		b.offset = offsets[len(offsets)-1]
		a.freeOffsetsBySize[b.size] = offsets[:len(offsets)-1]
		return
	}
	b.offset = a.arenaSize
	a.arenaSize += b.size
}

// completeRead releases a buffer after its last read.
func (a *allocator) completeRead(b *buffer) {
	a.remainingReads[b]--
	if a.remainingReads[b] == 0 && b.constant == nil {
		a.freeOffsetsBySize[b.size] = append(a.freeOffsetsBySize[b.size], b.offset)
	}
}

// allocateLoop lets a result overwrite an operand that the loop reads at the same index. Every other
// operand stays live until the loop ends, because later blocks still read it.
func (a *allocator) allocateLoop(loop *fusedLoop) {
	var deferredReads []*buffer
	for _, operation := range loop.operations {
		for _, x := range operation.operands {
			if x.isAligned() {
				a.completeRead(x.buffer)
			} else {
				deferredReads = append(deferredReads, x.buffer)
			}
		}
		a.allocate(operation.result)
	}
	for _, b := range deferredReads {
		a.completeRead(b)
	}
}

// allocateBuffers assigns every buffer its offset, and returns the size of the arena.
func (p *plan) allocateBuffers(outputs []view) int {
	a := allocator{freeOffsetsBySize: map[int][]int{}, remainingReads: map[*buffer]int{}}
	escapesLoop := map[*buffer]bool{}
	for _, output := range outputs {
		a.remainingReads[output.buffer]++
		escapesLoop[output.buffer] = true
	}
	for _, s := range p.steps {
		for _, b := range s.reads {
			a.remainingReads[b]++
			escapesLoop[b] = escapesLoop[b] || b.producer != s.loop
		}
	}
	for _, b := range p.constants {
		a.allocate(b)
	}
	for _, s := range p.steps {
		if s.loop == nil {
			a.allocate(s.write)
			for _, b := range s.reads {
				a.completeRead(b)
			}
			continue
		}
		for _, operation := range s.loop.operations {
			if !escapesLoop[operation.result] {
				operation.result.isBlockLocal = true
				operation.result.size = p.set.blockSize
			}
		}
		a.allocateLoop(s.loop)
	}
	return a.arenaSize + maxOverread
}

// newArena returns memory that is aligned to a cache line and holds the constants.
func newArena(size int, constants []*buffer) []float32 {
	const cacheLineBytes = floatBytes * maxLaneCount
	arena := make([]float32, size+maxLaneCount)
	arena = arena[-uintptr(unsafe.Pointer(&arena[0]))%cacheLineBytes/floatBytes:]
	for _, b := range constants {
		copy(arena[b.offset:], b.constant)
	}
	return arena
}
