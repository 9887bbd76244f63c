package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	floatBytes   = 4
	pointerBytes = 8
)

// register is the index of a general-purpose register. Every target has 14.
type register int

// vector is the index of a vector register.
type vector int

// address is base + offset, or base + index + offset.
type address struct {
	base, index register
	hasIndex    bool
	offset      int
}

func newAddress(base register, offset int) address { return address{base: base, offset: offset} }

func newIndexedAddress(base, index register) address {
	return address{base: base, index: index, hasIndex: true}
}

// operation is an instruction that every target defines by a template. The comments give the
// operands in the order that [generator.emit] takes them.
type operation int

const (
	move             operation = iota // destination, source: a register, an immediate or 64 bits in memory
	loadInt32                         // destination, memory: sign-extends
	addInteger                        // destination, source
	subtractInteger                   // destination, source
	andInteger                        // destination, source
	orInteger                         // destination, source
	multiplyInteger                   // destination, source
	shiftIntegerLeft                  // destination, bit count
	popLowestBit                      // destination, bits, temporary: clears the lowest set bit and returns its index
	jump                              // label
	jumpIndirect                      // register
	branchIfZero                      // register, label
	branchIfNonzero                   // register, label
	branchIfLess                      // x, y, label
	decrementAndLoop                  // counter, label: branches unless the counter reaches zero
	returnFromKernel                  // no operands
	moveVector                        // destination, x
	add                               // destination, x, y; likewise down to interleaveHigh
	subtract
	multiply
	divide
	maximum // a NaN in y is propagated, and one in x may not be
	minimum // likewise
	and
	or
	xor
	compareEqual // true is all bits set
	compareGreater
	compareGreaterEqual
	addInt32Lanes
	interleaveLow // within each group of four lanes
	interleaveHigh
	addProduct         // destination, x, y: destination += x·y
	multiplyAdd        // destination, x, y: destination = destination·x + y
	selectLanes        // destination, mask, onTrue, onFalse
	extractNonzeroBits // register, x, zero: sets bit i if lane i of x is not zero; overwrites x
	squareRoot         // destination, x
	convertToFloat     // destination, x
	shiftLeft          // destination, x, bit count
	shiftRight         // destination, x, bit count
)

// target emits the instructions that templates cannot express, mostly because addressing modes differ.
type target interface {
	formatVector(v vector) string
	// loadVectors and storeVectors transfer consecutive vectors.
	loadVectors(g *generator, destinations []vector, source address)
	storeVectors(g *generator, sources []vector, destination address)
	broadcast(g *generator, destination vector, source address)
	// loadMultiplier loads one value in the form that addScaledVector takes.
	loadMultiplier(g *generator, destination vector, source address)
	addScaledVector(g *generator, accumulator, x, multiplier vector)
	// addScaledMemory is addScaledVector for consecutive vectors in memory. It may overwrite the temporaries.
	addScaledMemory(g *generator, accumulators []vector, source address, multiplier vector, temporaries []vector)
	// loadLaneGroups loads each group of four lanes from its own address, groupStride bytes apart.
	loadLaneGroups(g *generator, destination vector, source, groupStride register)
	// storeLaneSum stores the sum of the lanes of x. It overwrites x and temporary.
	storeLaneSum(g *generator, x, temporary vector, destination register)
}

// instructionSet describes one target.
type instructionSet struct {
	target
	name, architecture string
	registerNames      []string
	templates          map[operation]string
	vectorBytes        int
	vectorCount        int
	// accumulatorCount is the number of vectors that one instruction of the interpreter processes.
	accumulatorCount int
}

// generator accumulates the output for one instruction set.
type generator struct {
	instructionSet
	assembly, declarations strings.Builder
	// parameterNames are those of the current function.
	parameterNames []string
	constants      []uint32
}

// emitText writes instructions separated by "; ", with registers and vectors replaced by their names.
func (g *generator) emitText(template string, operands ...any) {
	names := slices.Clone(operands)
	for i, operand := range operands {
		switch operand := operand.(type) {
		case register:
			names[i] = g.registerNames[operand]
		case vector:
			names[i] = g.formatVector(operand)
		}
	}
	fmt.Fprintf(&g.assembly, "\t%s\n", strings.ReplaceAll(fmt.Sprintf(template, names...), "; ", "\n\t"))
}

func (g *generator) emit(op operation, operands ...any) { g.emitText(g.templates[op], operands...) }

func (g *generator) emitLabel(name string) { fmt.Fprintf(&g.assembly, "%s:\n", name) }

// emitLoopLabel aligns the head of an inner loop.
func (g *generator) emitLoopLabel(name string) {
	g.emitText("PCALIGN $32")
	g.emitLabel(name)
}

// beginFunction starts a function whose parameters, each "name type", are all one word. It returns the full name.
func (g *generator) beginFunction(name string, parameters ...string) string {
	name += g.name
	g.parameterNames = nil
	for _, parameter := range parameters {
		g.parameterNames = append(g.parameterNames, strings.Fields(parameter)[0])
	}
	fmt.Fprintf(&g.assembly, "\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d\n", name, pointerBytes*len(parameters))
	fmt.Fprintf(&g.declarations, "\n//go:noescape\nfunc %s(%s)\n", name, strings.Join(parameters, ", "))
	return name
}

func (g *generator) loadArgument(destination register, name string) {
	g.emit(move, destination, fmt.Sprintf("%s+%d(FP)", name, pointerBytes*slices.Index(g.parameterNames, name)))
}

// loadArguments loads all parameters, in order.
func (g *generator) loadArguments(destinations ...register) {
	for i, destination := range destinations {
		g.loadArgument(destination, g.parameterNames[i])
	}
}

// formatField returns the memory operand of a field that go_asm.h names, in the struct that base points to.
func (g *generator) formatField(base register, field string) string {
	return fmt.Sprintf("%s(%s)", field, g.registerNames[base])
}

func formatImmediate(value any) string { return fmt.Sprint("$", value) }

func (g *generator) zeroVectors(vectors ...vector) {
	for _, v := range vectors {
		g.emit(xor, v, v, v)
	}
}

func (g *generator) loadVector(destination vector, source address) {
	g.loadVectors(g, []vector{destination}, source)
}

func (g *generator) storeVector(source vector, destination address) {
	g.storeVectors(g, []vector{source}, destination)
}

// listVectors returns count consecutive vector registers.
func listVectors(first vector, count int) []vector {
	vectors := make([]vector, count)
	for i := range vectors {
		vectors[i] = first + vector(i)
	}
	return vectors
}

// loadConstantBits broadcasts a value from the constant pool, which constantsRegister must point to.
func (g *generator) loadConstantBits(destination vector, bits uint32) {
	if !slices.Contains(g.constants, bits) {
		g.constants = append(g.constants, bits)
	}
	g.broadcast(g, destination, newAddress(constantsRegister, floatBytes*slices.Index(g.constants, bits)))
}

func (g *generator) loadConstant(destination vector, value float64) {
	g.loadConstantBits(destination, math.Float32bits(float32(value)))
}

func (g *generator) writeConstants() {
	g.assembly.WriteString("\n")
	for i, bits := range g.constants {
		fmt.Fprintf(&g.assembly, "DATA constants<>+%d(SB)/4, $0x%08x\n", floatBytes*i, bits)
	}
	fmt.Fprintf(&g.assembly, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", floatBytes*len(g.constants))
}
