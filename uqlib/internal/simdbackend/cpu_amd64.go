package simdbackend

import (
	"errors"

	"golang.org/x/sys/cpu"
)

// listInstructionSets returns the instruction sets that this processor supports, widest first.
func listInstructionSets() ([]*instructionSet, error) {
	switch {
	case !cpu.X86.HasAVX2:
		return nil, errors.New("the SIMD kernels require AVX2, which this processor lacks")
	case !cpu.X86.HasFMA:
		return nil, errors.New("the SIMD kernels require FMA, which this processor lacks")
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return []*instructionSet{instructionSetAVX512, instructionSetAVX2, instructionSetAVX128}, nil
	default:
		return []*instructionSet{instructionSetAVX2, instructionSetAVX128}, nil
	}
}
