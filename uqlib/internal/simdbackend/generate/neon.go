package main

import (
	"fmt"
	"slices"
)

// neonTemplates use V31 as a temporary.
var neonTemplates = map[operation]string{
	move:                "MOVD %[2]s, %[1]s",
	loadInt32:           "MOVW %[2]s, %[1]s",
	addInteger:          "ADD %[2]s, %[1]s",
	subtractInteger:     "SUB %[2]s, %[1]s",
	andInteger:          "AND %[2]s, %[1]s",
	orInteger:           "ORR %[2]s, %[1]s",
	multiplyInteger:     "MUL %[2]s, %[1]s",
	shiftIntegerLeft:    "LSL $%[2]d, %[1]s",
	popLowestBit:        "RBIT %[2]s, %[1]s; CLZ %[1]s, %[1]s; SUB $1, %[2]s, %[3]s; AND %[3]s, %[2]s",
	jump:                "JMP %s",
	jumpIndirect:        "JMP (%s)",
	branchIfZero:        "CBZ %s, %s",
	branchIfNonzero:     "CBNZ %s, %s",
	branchIfLess:        "CMP %[2]s, %[1]s; BLT %[3]s",
	decrementAndLoop:    "SUB $1, %[1]s; CBNZ %[1]s, %[2]s",
	returnFromKernel:    "RET",
	moveVector:          "VMOV %[2]s.B16, %[1]s.B16",
	add:                 "VFADD %[3]s.S4, %[2]s.S4, %[1]s.S4",
	subtract:            "VFSUB %[3]s.S4, %[2]s.S4, %[1]s.S4",
	multiply:            "VFMUL %[3]s.S4, %[2]s.S4, %[1]s.S4",
	divide:              "VFDIV %[3]s.S4, %[2]s.S4, %[1]s.S4",
	maximum:             "VFMAX %[3]s.S4, %[2]s.S4, %[1]s.S4",
	minimum:             "VFMIN %[3]s.S4, %[2]s.S4, %[1]s.S4",
	and:                 "VAND %[3]s.B16, %[2]s.B16, %[1]s.B16",
	or:                  "VORR %[3]s.B16, %[2]s.B16, %[1]s.B16",
	xor:                 "VEOR %[3]s.B16, %[2]s.B16, %[1]s.B16",
	compareEqual:        "VFCMEQ %[3]s.S4, %[2]s.S4, %[1]s.S4",
	compareGreater:      "VFCMGT %[3]s.S4, %[2]s.S4, %[1]s.S4",
	compareGreaterEqual: "VFCMGE %[3]s.S4, %[2]s.S4, %[1]s.S4",
	addInt32Lanes:       "VADD %[3]s.S4, %[2]s.S4, %[1]s.S4",
	interleaveLow:       "VZIP1 %[3]s.S4, %[2]s.S4, %[1]s.S4",
	interleaveHigh:      "VZIP2 %[3]s.S4, %[2]s.S4, %[1]s.S4",
	addProduct:          "VFMLA %[3]s.S4, %[2]s.S4, %[1]s.S4",
	multiplyAdd:         "VMOV %[3]s.B16, V31.B16; VFMLA %[2]s.S4, %[1]s.S4, V31.S4; VMOV V31.B16, %[1]s.B16",
	selectLanes:         "VMOV %[2]s.B16, V31.B16; VBSL %[4]s.B16, %[3]s.B16, V31.B16; VMOV V31.B16, %[1]s.B16",
	squareRoot:          "VFSQRT %[2]s.S4, %[1]s.S4",
	convertToFloat:      "VSCVTF %[2]s.S4, %[1]s.S4",
	shiftLeft:           "VSHL $%[3]d, %[2]s.S4, %[1]s.S4",
	shiftRight:          "VUSHR $%[3]d, %[2]s.S4, %[1]s.S4",
	// The lanes' masks are narrowed to 16 bits, and a multiplication gathers one bit of each in bits 48 to 51.
	extractNonzeroBits: "VFCMEQ %[3]s.S4, %[2]s.S4, %[2]s.S4; VXTN %[2]s.S4, %[2]s.H4; VMOV %[2]s.D[0], %[1]s; " +
		"MVN %[1]s, %[1]s; AND $0x0001000100010001, %[1]s; MOVD $0x0001000200040008, R14; MUL R14, %[1]s; LSR $48, %[1]s",
}

// neon is the arm64 target. It computes addresses in R14.
type neon struct{}

func newNEONInstructionSet() instructionSet {
	return instructionSet{
		target:       neon{},
		name:         "NEON",
		architecture: "arm64",
		registerNames: []string{
			"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13",
		},
		templates:        neonTemplates,
		vectorBytes:      16,
		vectorCount:      31,
		accumulatorCount: 16,
	}
}

func (neon) formatVector(v vector) string { return fmt.Sprint("V", int(v)) }

// resolveIndex returns a register that holds the base plus the index of a.
func (neon) resolveIndex(g *generator, a address) string {
	if !a.hasIndex {
		return g.registerNames[a.base]
	}
	g.emitText("ADD %s, %s, R14", a.index, a.base)
	return "R14"
}

// vectorTransfer gives the three forms of a vector load or store.
type vectorTransfer struct {
	// The templates take the memory operand and the register numbers.
	pairTemplate, singleTemplate string
	// indexedEncoding is the form with a register offset, which the Go assembler lacks.
	indexedEncoding int
	indexedMnemonic string
}

var (
	neonLoad  = vectorTransfer{"FLDPQ %s, (F%d, F%d)", "FMOVQ %s, F%d", 0x3ce06800, "LDR"}
	neonStore = vectorTransfer{"FSTPQ (F%[2]d, F%[3]d), %[1]s", "FMOVQ F%[2]d, %[1]s", 0x3ca06800, "STR"}
)

// encodeRegisters fills the three register fields that most instructions share.
func encodeRegisters(encoding, destination, first, second int) int {
	return encoding | second<<16 | first<<5 | destination
}

// transferVectors loads or stores two vectors at a time where it can.
func (t neon) transferVectors(g *generator, transfer vectorTransfer, vectors []vector, a address) {
	if len(vectors) == 1 && a.hasIndex && a.offset == 0 {
		encoding := encodeRegisters(transfer.indexedEncoding, int(vectors[0]), int(a.base), int(a.index))
		g.emitText("WORD $%#x // %s %s, [%s, %s]", encoding, transfer.indexedMnemonic, vectors[0], a.base, a.index)
		return
	}
	base := t.resolveIndex(g, a)
	for pair := range slices.Chunk(vectors, 2) {
		memory := fmt.Sprintf("%d(%s)", a.offset, base)
		if len(pair) == 2 {
			g.emitText(transfer.pairTemplate, memory, int(pair[0]), int(pair[1]))
		} else {
			g.emitText(transfer.singleTemplate, memory, int(pair[0]))
		}
		a.offset += 2 * g.vectorBytes
	}
}

func (t neon) loadVectors(g *generator, destinations []vector, source address) {
	t.transferVectors(g, neonLoad, destinations, source)
}

func (t neon) storeVectors(g *generator, sources []vector, destination address) {
	t.transferVectors(g, neonStore, sources, destination)
}

func (t neon) broadcast(g *generator, destination vector, source address) {
	base := t.resolveIndex(g, source)
	if source.offset != 0 {
		g.emitText("ADD $%d, %s, R14", source.offset, base)
		base = "R14"
	}
	g.emitText("VLD1R (%s), [%s.S4]", base, destination)
}

func (neon) loadMultiplier(g *generator, destination vector, source address) {
	g.emitText("FMOVS (%s)(%s), F%d", source.base, source.index, int(destination))
}

// addScaledVector encodes FMLA (by element), which the Go assembler lacks.
func (neon) addScaledVector(g *generator, accumulator, x, multiplier vector) {
	const multiplyByLaneZero = 0x4f801000
	encoding := encodeRegisters(multiplyByLaneZero, int(accumulator), int(x), int(multiplier))
	g.emitText("WORD $%#x // FMLA %s.4S, %s.4S, %s.S[0]", encoding, accumulator, x, multiplier)
}

func (t neon) addScaledMemory(
	g *generator, accumulators []vector, source address, multiplier vector, temporaries []vector,
) {
	const chunkSize = 8
	for chunk := range slices.Chunk(accumulators, chunkSize) {
		t.loadVectors(g, temporaries[:len(chunk)], source)
		for i, accumulator := range chunk {
			t.addScaledVector(g, accumulator, temporaries[i], multiplier)
		}
		source.offset += chunkSize * g.vectorBytes
	}
}

func (neon) loadLaneGroups(g *generator, destination vector, source, _ register) {
	g.loadVector(destination, newAddress(source, 0))
}

func (neon) storeLaneSum(g *generator, x, _ vector, destination register) {
	for range 2 {
		g.emitText("VFADDP %[1]s.S4, %[1]s.S4, %[1]s.S4", x)
	}
	g.emitText("FMOVS F%d, (%s)", int(x), destination)
}
