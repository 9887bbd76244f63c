package main

import (
	"fmt"
	"slices"
	"strings"
)

// The interpreter runs fused elementwise loops as direct-threaded code: each handler processes the
// accumulators, and jumps to the next instruction's handler. These registers persist between handlers.
const (
	arenaRegister register = iota
	programRegister
	blockOffsetRegister
	endOffsetRegister
	instructionRegister
	constantsRegister
	scratchRegister
	firstOperandRegister
)

// variantCount is the number of combinations of scalar and vector operands. Bit i marks operand i as a scalar.
const variantCount = 4

// opcode is one instruction of the interpreter. In comments, a is the accumulator, and x and y are the operands.
type opcode struct {
	name, comment string
	operandCount  int
	// update emits the code for one accumulator. It may overwrite the two temporaries.
	update func(g *generator, a vector, operands, temporaries []vector)
	// write replaces update for an opcode that is not a lane-wise function of loaded operands.
	write func(g *generator)
}

func newBinaryOpcode(name, comment string, op operation) opcode {
	return opcode{name: name, comment: comment, operandCount: 1, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(op, a, a, x[0])
	}}
}

func newReversedOpcode(name, comment string, op operation) opcode {
	return opcode{name: name, comment: comment, operandCount: 1, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(op, a, x[0], a)
	}}
}

// newExtremumOpcode propagates a NaN in either operand.
func newExtremumOpcode(name, comment string, op operation) opcode {
	return opcode{name: name, comment: comment, operandCount: 1, update: func(g *generator, a vector, x, t []vector) {
		g.emit(compareEqual, t[0], a, a)
		g.emit(op, t[1], a, x[0])
		g.emit(selectLanes, a, t[0], t[1], a)
	}}
}

var opcodes = []opcode{
	{name: "NextBlock", comment: "restarts the program on the next block, or returns", write: (*generator).writeNextBlock},
	{name: "Store", comment: "x = a", write: (*generator).writeStore},
	{name: "Load", comment: "x", operandCount: 1, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(moveVector, a, x[0])
	}},
	newBinaryOpcode("Add", "a + x", add),
	newBinaryOpcode("Subtract", "a − x", subtract),
	newReversedOpcode("ReverseSubtract", "x − a", subtract),
	newBinaryOpcode("Multiply", "a · x", multiply),
	newBinaryOpcode("Divide", "a / x", divide),
	newReversedOpcode("ReverseDivide", "x / a", divide),
	newExtremumOpcode("Max", "max(a, x)", maximum),
	newExtremumOpcode("Min", "min(a, x)", minimum),
	newBinaryOpcode("And", "a & x", and),
	newBinaryOpcode("Or", "a | x", or),
	newBinaryOpcode("Xor", "a ^ x", xor),
	newBinaryOpcode("Equal", "a == x, as a mask", compareEqual),
	newBinaryOpcode("Greater", "a > x", compareGreater),
	newReversedOpcode("Less", "a < x", compareGreater),
	newBinaryOpcode("GreaterEqual", "a ≥ x", compareGreaterEqual),
	newReversedOpcode("LessEqual", "a ≤ x", compareGreaterEqual),
	{name: "MultiplyAdd", comment: "a · x + y", operandCount: 2, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(multiplyAdd, a, x[0], x[1])
	}},
	{name: "AddProduct", comment: "a + x · y", operandCount: 2, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(addProduct, a, x[0], x[1])
	}},
	{name: "Select", comment: "x where a, else y", operandCount: 2, update: func(g *generator, a vector, x, _ []vector) {
		g.emit(selectLanes, a, a, x[0], x[1])
	}},
	{name: "Square", comment: "a · a", update: func(g *generator, a vector, _, _ []vector) { g.emit(multiply, a, a, a) }},
	{name: "Sqrt", comment: "√a", update: func(g *generator, a vector, _, _ []vector) { g.emit(squareRoot, a, a) }},
	{name: "Exp", comment: "exp(a)", write: (*generator).writeExp},
	{name: "Log", comment: "ln(a)", write: (*generator).writeLog},
}

// declareOpcodes returns the Go declarations of the opcodes and their names.
func declareOpcodes() string {
	var constants, names strings.Builder
	for i, op := range opcodes {
		initializer := ""
		if i == 0 {
			initializer = " opcode = iota"
		}
		fmt.Fprintf(&constants, "opcode%s%s // %s\n", op.name, initializer, op.comment)
		fmt.Fprintf(&names, "%q,\n", op.name)
	}
	return "// Each opcode replaces the accumulator a with a function of it and of the operands x and y.\n" +
		"const (\n" + constants.String() + "opcodeCount\n)\n\n" +
		"var opcodeNames = [opcodeCount]string{\n" + names.String() + "}\n"
}

// writeInterpreter emits runProgram, and returns its name.
func (g *generator) writeInterpreter() string {
	name := g.beginFunction("runProgram", "arena unsafe.Pointer", "program *instruction", "start int", "end int")
	g.loadArguments(arenaRegister, programRegister, blockOffsetRegister, endOffsetRegister)
	g.emit(move, constantsRegister, "$constants<>(SB)")
	g.emit(move, instructionRegister, programRegister)
	g.writeDispatch()
	return name
}

func (g *generator) writeDispatch() {
	g.emit(move, scratchRegister, g.formatField(instructionRegister, "instruction_handler"))
	g.emit(jumpIndirect, scratchRegister)
}

// writeHandlers emits every variant of every opcode, and returns the name of the table of their addresses.
func (g *generator) writeHandlers() string {
	tableName := "handlers" + g.name
	var table strings.Builder
	for i, op := range opcodes {
		for variant := range 1 << op.operandCount {
			symbol := fmt.Sprintf("handle%s%d%s<>(SB)", op.name, variant, g.name)
			fmt.Fprintf(&table, "DATA ·%s+%d(SB)/8, $%s\n", tableName, pointerBytes*(i*variantCount+variant), symbol)
			fmt.Fprintf(&g.assembly, "\nTEXT %s, NOSPLIT|NOFRAME, $0-0\n", symbol)
			if op.write != nil {
				op.write(g)
			} else {
				g.writeLaneWise(op, variant)
			}
			g.emit(addInteger, instructionRegister, formatImmediate("instruction__size"))
			g.writeDispatch()
		}
	}
	tableBytes := pointerBytes * variantCount * len(opcodes)
	fmt.Fprintf(&g.assembly, "\n%sGLOBL ·%s(SB), RODATA|NOPTR, $%d\n", table.String(), tableName, tableBytes)
	fmt.Fprintf(&g.declarations, "\nvar %s handlerTable\n", tableName)
	return tableName
}

// loadOperandAddress returns the address of the current block of an operand, or of a scalar operand.
func (g *generator) loadOperandAddress(operandIndex int, isScalar bool) address {
	pointer := firstOperandRegister + register(operandIndex)
	offsetField := fmt.Sprintf("(instruction_offsets+%d)", pointerBytes*operandIndex)
	g.emit(move, pointer, g.formatField(instructionRegister, offsetField))
	g.emit(addInteger, pointer, arenaRegister)
	if !isScalar {
		maskField := fmt.Sprintf("(instruction_blockMasks+%d)", floatBytes*operandIndex)
		g.emit(loadInt32, scratchRegister, g.formatField(instructionRegister, maskField))
		g.emit(andInteger, scratchRegister, blockOffsetRegister)
		g.emit(addInteger, pointer, scratchRegister)
	}
	return newAddress(pointer, 0)
}

// writeLaneWise loads the operands two vectors at a time, and updates the accumulators.
func (g *generator) writeLaneWise(op opcode, variant int) {
	const pairSize = 2
	isScalar := func(operandIndex int) bool { return variant>>operandIndex&1 == 1 }
	temporaries := listVectors(vector(g.accumulatorCount), pairSize)
	addresses := make([]address, op.operandCount)
	pairs := make([][]vector, op.operandCount)
	for i := range op.operandCount {
		addresses[i] = g.loadOperandAddress(i, isScalar(i))
		pairs[i] = listVectors(vector(g.accumulatorCount+pairSize*(i+1)), pairSize)
		if isScalar(i) {
			g.broadcast(g, pairs[i][0], addresses[i])
			pairs[i][1] = pairs[i][0]
		}
	}
	for accumulators := range slices.Chunk(listVectors(0, g.accumulatorCount), pairSize) {
		for i, pair := range pairs {
			if !isScalar(i) {
				g.loadVectors(g, pair, addresses[i])
				addresses[i].offset += pairSize * g.vectorBytes
			}
		}
		for j, accumulator := range accumulators {
			var operands []vector
			for _, pair := range pairs {
				operands = append(operands, pair[j])
			}
			op.update(g, accumulator, operands, temporaries)
		}
	}
}

func (g *generator) writeStore() {
	g.storeVectors(g, listVectors(0, g.accumulatorCount), g.loadOperandAddress(0, false))
}

func (g *generator) writeNextBlock() {
	g.emit(addInteger, blockOffsetRegister, formatImmediate(g.accumulatorCount*g.vectorBytes))
	g.emit(branchIfLess, blockOffsetRegister, endOffsetRegister, "restart")
	g.emit(returnFromKernel)
	g.emitLabel("restart")
	g.emit(move, instructionRegister, programRegister)
	g.emit(subtractInteger, instructionRegister, formatImmediate("instruction__size")) // Every handler ends by advancing.
}
