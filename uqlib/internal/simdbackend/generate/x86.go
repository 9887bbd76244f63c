package main

import (
	"fmt"
	"maps"
)

var avxTemplates = map[operation]string{
	move:                "MOVQ %[2]s, %[1]s",
	loadInt32:           "MOVLQSX %[2]s, %[1]s",
	addInteger:          "ADDQ %[2]s, %[1]s",
	subtractInteger:     "SUBQ %[2]s, %[1]s",
	andInteger:          "ANDQ %[2]s, %[1]s",
	orInteger:           "ORQ %[2]s, %[1]s",
	multiplyInteger:     "IMULQ %[2]s, %[1]s",
	shiftIntegerLeft:    "SHLQ $%[2]d, %[1]s",
	popLowestBit:        "TZCNTQ %[2]s, %[1]s; LEAQ -1(%[2]s), %[3]s; ANDQ %[3]s, %[2]s",
	jump:                "JMP %s",
	jumpIndirect:        "JMP %s",
	branchIfZero:        "TESTQ %[1]s, %[1]s; JZ %[2]s",
	branchIfNonzero:     "TESTQ %[1]s, %[1]s; JNZ %[2]s",
	branchIfLess:        "CMPQ %s, %s; JLT %s",
	decrementAndLoop:    "DECQ %s; JNZ %s",
	returnFromKernel:    "VZEROUPPER; RET",
	moveVector:          "VMOVAPS %[2]s, %[1]s",
	add:                 "VADDPS %[3]s, %[2]s, %[1]s",
	subtract:            "VSUBPS %[3]s, %[2]s, %[1]s",
	multiply:            "VMULPS %[3]s, %[2]s, %[1]s",
	divide:              "VDIVPS %[3]s, %[2]s, %[1]s",
	maximum:             "VMAXPS %[3]s, %[2]s, %[1]s",
	minimum:             "VMINPS %[3]s, %[2]s, %[1]s",
	and:                 "VANDPS %[3]s, %[2]s, %[1]s",
	or:                  "VORPS %[3]s, %[2]s, %[1]s",
	xor:                 "VXORPS %[3]s, %[2]s, %[1]s",
	compareEqual:        "VCMPPS $0x00, %[3]s, %[2]s, %[1]s",
	compareGreater:      "VCMPPS $0x1e, %[3]s, %[2]s, %[1]s",
	compareGreaterEqual: "VCMPPS $0x1d, %[3]s, %[2]s, %[1]s",
	addInt32Lanes:       "VPADDD %[3]s, %[2]s, %[1]s",
	interleaveLow:       "VUNPCKLPS %[3]s, %[2]s, %[1]s",
	interleaveHigh:      "VUNPCKHPS %[3]s, %[2]s, %[1]s",
	addProduct:          "VFMADD231PS %[3]s, %[2]s, %[1]s",
	multiplyAdd:         "VFMADD213PS %[3]s, %[2]s, %[1]s",
	selectLanes:         "VBLENDVPS %[2]s, %[3]s, %[4]s, %[1]s",
	extractNonzeroBits:  "VCMPPS $0x04, %[3]s, %[2]s, %[2]s; VMOVMSKPS %[2]s, %[1]s",
	squareRoot:          "VSQRTPS %[2]s, %[1]s",
	convertToFloat:      "VCVTDQ2PS %[2]s, %[1]s",
	shiftLeft:           "VPSLLD $%[3]d, %[2]s, %[1]s",
	shiftRight:          "VPSRLD $%[3]d, %[2]s, %[1]s",
}

// avx512Overrides convert between vectors and the mask registers that AVX-512 compares into.
var avx512Overrides = map[operation]string{
	compareEqual:        "VCMPPS $0x00, %[3]s, %[2]s, K1; VPMOVM2D K1, %[1]s",
	compareGreater:      "VCMPPS $0x1e, %[3]s, %[2]s, K1; VPMOVM2D K1, %[1]s",
	compareGreaterEqual: "VCMPPS $0x1d, %[3]s, %[2]s, K1; VPMOVM2D K1, %[1]s",
	selectLanes:         "VPMOVD2M %[2]s, K1; VBLENDMPS %[3]s, %[4]s, K1, %[1]s",
	extractNonzeroBits:  "VCMPPS $0x04, %[3]s, %[2]s, K1; KMOVW K1, %[1]s",
}

// x86 is the AVX target for one vector width.
type x86 struct{ vectorPrefix string }

func newX86InstructionSet(name string, vectorBytes int) instructionSet {
	set := instructionSet{
		target:       x86{map[int]string{16: "X", 32: "Y", 64: "Z"}[vectorBytes]},
		name:         name,
		architecture: "amd64",
		registerNames: []string{
			"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
		},
		templates:        maps.Clone(avxTemplates),
		vectorBytes:      vectorBytes,
		vectorCount:      16,
		accumulatorCount: 8,
	}
	if vectorBytes == 64 {
		set.vectorCount = 32
		maps.Copy(set.templates, avx512Overrides)
	}
	return set
}

func (t x86) formatVector(v vector) string { return fmt.Sprint(t.vectorPrefix, int(v)) }

func (x86) formatAddress(g *generator, a address, extraOffset int) string {
	text := fmt.Sprintf("%d(%s)", a.offset+extraOffset, g.registerNames[a.base])
	if a.hasIndex {
		text += fmt.Sprintf("(%s*1)", g.registerNames[a.index])
	}
	return text
}

func (t x86) loadVectors(g *generator, destinations []vector, source address) {
	for i, destination := range destinations {
		g.emitText("VMOVUPS %s, %s", t.formatAddress(g, source, i*g.vectorBytes), destination)
	}
}

func (t x86) storeVectors(g *generator, sources []vector, destination address) {
	for i, source := range sources {
		g.emitText("VMOVUPS %s, %s", source, t.formatAddress(g, destination, i*g.vectorBytes))
	}
}

func (t x86) broadcast(g *generator, destination vector, source address) {
	g.emitText("VBROADCASTSS %s, %s", t.formatAddress(g, source, 0), destination)
}

func (t x86) loadMultiplier(g *generator, destination vector, source address) {
	t.broadcast(g, destination, source)
}

func (x86) addScaledVector(g *generator, accumulator, x, multiplier vector) {
	g.emit(addProduct, accumulator, multiplier, x)
}

func (t x86) addScaledMemory(g *generator, accumulators []vector, source address, multiplier vector, _ []vector) {
	for i, accumulator := range accumulators {
		g.emit(addProduct, accumulator, multiplier, t.formatAddress(g, source, i*g.vectorBytes))
	}
}

func (x86) loadLaneGroups(g *generator, destination vector, source, groupStride register) {
	g.emitText("VMOVUPS (%s), X%d", source, int(destination))
	if g.vectorBytes > 16 {
		g.emitText("VINSERTF128 $1, (%s)(%s*1), %[3]s, %[3]s", source, groupStride, destination)
	}
}

func (x86) storeLaneSum(g *generator, x, temporary vector, destination register) {
	if g.vectorBytes > 32 {
		g.emitText("VEXTRACTF64X4 $1, Z%[1]d, Y%[2]d; VADDPS Y%[2]d, Y%[1]d, Y%[1]d", int(x), int(temporary))
	}
	if g.vectorBytes > 16 {
		g.emitText("VEXTRACTF128 $1, Y%[1]d, X%[2]d; VADDPS X%[2]d, X%[1]d, X%[1]d", int(x), int(temporary))
	}
	g.emitText("VMOVHLPS X%[1]d, X%[1]d, X%[2]d; VADDPS X%[2]d, X%[1]d, X%[1]d", int(x), int(temporary))
	g.emitText("VMOVSHDUP X%[1]d, X%[2]d; VADDSS X%[2]d, X%[1]d, X%[1]d", int(x), int(temporary))
	g.emitText("VMOVSS X%d, (%s)", int(x), destination)
}
