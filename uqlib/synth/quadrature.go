package synth

import "slices"

// maxSubdivision keeps the resolutions of a grid's two axes similar. An axis refined much further than the other
// would converge on the optimum for a coarse value of the other, and could exclude the joint maximum.
const maxSubdivision = 4

// computeMidpoints returns the centres of cellCount equal cells of [low, high].
func computeMidpoints(low, high float64, cellCount int) []float64 {
	midpoints := make([]float64, cellCount)
	for i := range midpoints {
		midpoints[i] = low + (high-low)*(float64(i)+0.5)/float64(cellCount)
	}
	return midpoints
}

// adaptiveAxis is a list of equally wide cells, not always adjacent, for the midpoint rule.
type adaptiveAxis struct {
	midpoints       []float64
	cellWidth       float64
	targetCellCount int
}

func newAdaptiveAxis(low, high float64, cellCount int) *adaptiveAxis {
	return &adaptiveAxis{
		midpoints:       computeMidpoints(low, high, cellCount),
		cellWidth:       (high - low) / float64(cellCount),
		targetCellCount: cellCount,
	}
}

// refineCells discards the cells that are neither active nor next to an active cell. If fewer than three quarters of
// targetCellCount remain, it subdivides them and returns true. At least one cell must be active.
func (a *adaptiveAxis) refineCells(isActive []bool) (isSubdivided bool) {
	var retained []float64
	for i, midpoint := range a.midpoints {
		if slices.Contains(isActive[max(i-1, 0):min(i+2, len(isActive))], true) {
			retained = append(retained, midpoint)
		}
	}
	a.midpoints = retained
	if 4*len(retained) >= 3*a.targetCellCount {
		return false
	}
	subdivision := min((a.targetCellCount+len(retained)-1)/len(retained), maxSubdivision)
	a.midpoints = nil
	for _, midpoint := range retained {
		a.midpoints = append(a.midpoints, computeMidpoints(midpoint-a.cellWidth/2, midpoint+a.cellWidth/2, subdivision)...)
	}
	a.cellWidth /= float64(subdivision)
	return true
}
