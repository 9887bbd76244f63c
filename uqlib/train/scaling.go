package train

import (
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/network"
)

// Scaling standardises what a network sees. The zero value changes nothing.
type Scaling struct {
	// Inputs has an entry for each column of a table, or each channel of an image.
	Inputs []Standard `json:"inputs,omitempty"`
	// Labels has an entry for each target.
	Labels []Standard `json:"labels,omitempty"`
	// Projection, if set, then replaces an image by its principal components.
	Projection *Projection `json:"projection,omitempty"`
}

// Standard is the mean and standard deviation of a quantity. A constant one has an SD of 1.
type Standard struct {
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

// NewScaling measures a set.
func NewScaling(set data.Set) Scaling {
	return Scaling{
		Inputs: measureStandards(set.X, set.Shape[0], set.Width()/set.Shape[0]),
		Labels: measureStandards(set.Y, set.Targets(), 1),
	}
}

// measureStandards measures quantityCount quantities whose values are interleaved in runs of runLength.
func measureStandards(values []float32, quantityCount, runLength int) []Standard {
	sums, squares := make([]float64, quantityCount), make([]float64, quantityCount)
	for start, q := 0, 0; start < len(values); start, q = start+runLength, (q+1)%quantityCount {
		for _, v := range values[start : start+runLength] {
			d := float64(v) - float64(values[q*runLength]) // From the first value, so that a constant sums to exactly 0.
			sums[q], squares[q] = sums[q]+d, squares[q]+d*d
		}
	}
	result, n := make([]Standard, quantityCount), float64(len(values)/quantityCount)
	for q := range result {
		mean := sums[q] / n
		result[q] = Standard{float64(values[q*runLength]) + mean, 1}
		if variance := squares[q]/n - mean*mean; variance > 0 {
			result[q].SD = math.Sqrt(variance)
		}
	}
	return result
}

func (s Scaling) matchesArchitecture(a network.Architecture) bool {
	if p := s.Projection; p != nil {
		return p.IsValid() && len(s.Inputs) == p.Shape[0] && len(s.Labels) == a.Targets &&
			slices.Equal(a.Input, []int{len(p.Columns)})
	}
	return s.Inputs == nil && s.Labels == nil || len(s.Inputs) == a.Input[0] && len(s.Labels) == a.Targets
}

// apply returns the set as the network sees it.
func (s Scaling) apply(set data.Set) data.Set {
	if s.Inputs == nil {
		return set
	}
	set = data.Set{
		Shape: set.Shape, X: standardise(set.X, s.Inputs, set.Width()/set.Shape[0]), Y: standardise(set.Y, s.Labels, 1),
	}
	if s.Projection != nil {
		return s.Projection.Apply(set)
	}
	return set
}

func standardise(values []float32, standards []Standard, runLength int) []float32 {
	result := make([]float32, len(values))
	for start := 0; start < len(values); {
		for _, s := range standards {
			for end := start + runLength; start < end; start++ {
				result[start] = float32((float64(values[start]) - s.Mean) / s.SD)
			}
		}
	}
	return result
}

func (s Scaling) labelStandard(target int) Standard {
	if s.Labels == nil {
		return Standard{0, 1}
	}
	return s.Labels[target]
}
