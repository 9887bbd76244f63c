package simdbackend

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// swappedOpcodes gives the opcode with the same result when the first two operands are exchanged.
var swappedOpcodes = map[opcode]opcode{
	opcodeAdd:          opcodeAdd,
	opcodeSubtract:     opcodeReverseSubtract,
	opcodeMultiply:     opcodeMultiply,
	opcodeDivide:       opcodeReverseDivide,
	opcodeMax:          opcodeMax,
	opcodeMin:          opcodeMin,
	opcodeAnd:          opcodeAnd,
	opcodeOr:           opcodeOr,
	opcodeXor:          opcodeXor,
	opcodeEqual:        opcodeEqual,
	opcodeGreater:      opcodeLess,
	opcodeGreaterEqual: opcodeLessEqual,
	opcodeMultiplyAdd:  opcodeMultiplyAdd,
}

// symbolicInstruction is an instruction whose operands are not yet encoded.
type symbolicInstruction struct {
	opcode   opcode
	operands []loopOperand
}

// reorderOperands rewrites the operation so that its first operand is the accumulator, if it can.
func (o loopOperation) reorderOperands(accumulator loopOperand) (opcode, []loopOperand) {
	x := o.operands
	swappedOpcode, canSwap := swappedOpcodes[o.opcode]
	switch {
	case o.opcode == opcodeMultiply && x[0] == x[1]:
		return opcodeSquare, x[:1]
	case x[0] == accumulator:
		return o.opcode, x
	case canSwap && x[1] == accumulator:
		return swappedOpcode, slices.Concat(x[1:2], x[:1], x[2:])
	case o.opcode == opcodeMultiplyAdd && x[2] == accumulator:
		return opcodeAddProduct, slices.Concat(x[2:], x[:2])
	default:
		return o.opcode, x
	}
}

// selectInstructions translates the loop for an accumulator machine, and eliminates dead stores.
func (l *fusedLoop) selectInstructions() (code []symbolicInstruction) {
	var accumulator loopOperand
	isLoaded := map[*buffer]bool{}
	appendInstruction := func(op opcode, operands []loopOperand) {
		code = append(code, symbolicInstruction{op, operands})
		for _, operand := range operands {
			isLoaded[operand.buffer] = true
		}
	}
	for _, operation := range l.operations {
		op, operands := operation.reorderOperands(accumulator)
		if operands[0] != accumulator {
			appendInstruction(opcodeLoad, operands[:1])
		}
		appendInstruction(op, operands[1:])
		accumulator = loopOperand{buffer: operation.result}
		code = append(code, symbolicInstruction{opcodeStore, []loopOperand{accumulator}})
	}
	code = slices.DeleteFunc(code, func(s symbolicInstruction) bool {
		return s.opcode == opcodeStore && s.operands[0].buffer.isBlockLocal && !isLoaded[s.operands[0].buffer]
	})
	return append(code, symbolicInstruction{opcode: opcodeNextBlock})
}

// encode resolves the handler and the operands' offsets. Buffers must be allocated.
func (s symbolicInstruction) encode(set *instructionSet) instruction {
	var encoded instruction
	variant := 0
	for i, operand := range s.operands {
		encoded.offsets[i] = floatBytes * (operand.buffer.offset + operand.start)
		if operand.isScalar {
			variant |= 1 << i
		} else if !operand.buffer.isBlockLocal {
			encoded.blockMasks[i] = -1
		}
	}
	encoded.handler = set.handlers[s.opcode][variant]
	return encoded
}

// maxBytesPerCall bounds one call of the interpreter, because the runtime cannot preempt assembly.
const maxBytesPerCall = 1 << 18

// assemble returns the loop's kernel, and a description that lists its instructions.
func (l *fusedLoop) assemble(set *instructionSet) (kernel func(*frame), description string) {
	var program []instruction
	var names []string
	for _, s := range l.selectInstructions() {
		program = append(program, s.encode(set))
		names = append(names, opcodeNames[s.opcode])
	}
	byteCount := floatBytes * l.size
	return func(f *frame) {
		for start := 0; start < byteCount; start += maxBytesPerCall {
			set.runProgram(unsafe.Pointer(&f.arena[0]), &program[0], start, min(start+maxBytesPerCall, byteCount))
		}
	}, fmt.Sprintf("loop over %d: %s", l.size, strings.Join(names, " "))
}
