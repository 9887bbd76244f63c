package train

import "math/rand/v2"

// sampler says which examples make an epoch. They are rows of a table that holds the training
// set once for each of its variants under the symmetries.
type sampler struct {
	setRowCount, variantCount int
	// memberRows is the job's Rows, or nil.
	memberRows [][]int32
	// An epoch has exampleCount examples: each of a member's memberRowCount rows in one variant, or in all.
	exampleCount, memberRowCount int
}

func newSampler(job Job, ensemble *Ensemble) sampler {
	s := sampler{
		setRowCount: job.Train.Len(), variantCount: max(len(job.activeSymmetries()), 1), memberRowCount: job.Train.Len(),
	}
	if len(job.Rows) > 0 {
		s.memberRows, s.memberRowCount = job.Rows, len(job.Rows[0])
	}
	s.exampleCount = s.memberRowCount
	if ensemble.Scaling.Projection != nil {
		s.exampleCount *= s.variantCount
	}
	return s
}

// drawEpochOrder returns one epoch of member k.
func (s sampler) drawEpochOrder(random *rand.Rand, k int) []int32 {
	order := randomPermutation(random, s.exampleCount)
	if s.variantCount == 1 && s.memberRows == nil {
		return order
	}
	for i, example := range order {
		row, variant := example%int32(s.memberRowCount), example/int32(s.memberRowCount)
		if s.memberRows != nil {
			row = s.memberRows[k][row]
		}
		if s.exampleCount == s.memberRowCount {
			variant = random.Int32N(int32(s.variantCount))
		}
		order[i] = variant*int32(s.setRowCount) + row
	}
	return order
}
