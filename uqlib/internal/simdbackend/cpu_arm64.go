package simdbackend

// listInstructionSets returns NEON, which every arm64 processor supports.
func listInstructionSets() ([]*instructionSet, error) {
	return []*instructionSet{instructionSetNEON}, nil
}
