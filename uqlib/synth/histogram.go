package synth

// histogram holds weights of non-negative values in equal cells. Cell k covers [k·cellWidth, (k + 1)·cellWidth).
type histogram struct {
	cellWidth float64
	firstCell int // The k of weights[0].
	weights   []float64
	masses    []pointMass // The buffer of toPointMasses.
}

// reset sets all weights to 0, in cells that cover [low, high].
func (h *histogram) reset(low, high, cellWidth float64) {
	h.cellWidth = cellWidth
	h.firstCell = int(low / cellWidth)
	h.weights = append(h.weights[:0], make([]float64, h.findIndex(high)+1)...)
}

// findIndex returns the index in weights of the cell that contains value.
func (h *histogram) findIndex(value float64) int { return int(value/h.cellWidth) - h.firstCell }

// cellCenter returns the midpoint of the cell of weights[index].
func (h *histogram) cellCenter(index int) float64 {
	return (float64(h.firstCell+index) + 0.5) * h.cellWidth
}

// fractionBelow returns the fraction of the cell of weights[index] that lies below value, which is in that cell.
func (h *histogram) fractionBelow(index int, value float64) float64 {
	return value/h.cellWidth - float64(h.firstCell+index)
}

// addUniform adds weightPerCell to the cells in [low, high], and a proportional part of it to the two at the ends.
func (h *histogram) addUniform(low, high, weightPerCell float64) {
	first, last := h.findIndex(low), h.findIndex(high)
	for i := first; i < last; i++ {
		h.weights[i] += weightPerCell
	}
	h.weights[first] -= weightPerCell * h.fractionBelow(first, low)
	h.weights[last] += weightPerCell * h.fractionBelow(last, high)
}

// toPointMasses returns each weight at the centre of its cell. The next call overwrites the result.
func (h *histogram) toPointMasses() []pointMass {
	h.masses = h.masses[:0]
	for i, weight := range h.weights {
		h.masses = append(h.masses, pointMass{h.cellCenter(i), weight})
	}
	return h.masses
}
