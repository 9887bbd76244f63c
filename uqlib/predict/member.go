package predict

import (
	"maps"
	"slices"
)

// Member is one network's prediction, with one value for each row in every slice. Only Mean and AleatoricVariance are
// required.
type Member struct {
	Mean, AleatoricVariance []float64
	// EpistemicVariance is the member's own estimate, such as an evidential network's or the Laplace term.
	EpistemicVariance []float64
	// TotalVariance defaults to the sum of the other two.
	TotalVariance []float64
	// Lower and Upper are predicted quantiles, if the method has them.
	Lower, Upper []float64
	// Components, if set, is the mixture of Gaussians whose mean is Mean. AleatoricVariance is its variance, unless the
	// Laplace term has replaced that by its own estimate of the noise.
	Components []Component
	// Parameters holds the method's further outputs by name, such as "nu", "alpha" and "beta".
	Parameters map[string][]float64
}

// Component is one Gaussian of a [Member], with one value for each row. A row's weights sum to 1.
type Component struct {
	Weight, Mean, Variance []float64
}

// components returns m.Components, or the single Gaussian with m's moments, whose Weight is nil.
func (m *Member) components() []Component {
	if m.Components != nil {
		return m.Components
	}
	return []Component{{Mean: m.Mean, Variance: m.AleatoricVariance}}
}

// MergeMembers returns the member whose every slice is merge of the corresponding slices of members. They must be
// predictions of one method. merge is not called for slices that are nil.
func MergeMembers(members []Member, merge func(columns [][]float64) []float64) Member {
	mergeField := func(getField func(*Member) []float64) []float64 {
		if getField(&members[0]) == nil {
			return nil
		}
		columns := make([][]float64, len(members))
		for k := range members {
			columns[k] = getField(&members[k])
		}
		return merge(columns)
	}
	merged := Member{
		Mean:              mergeField(func(m *Member) []float64 { return m.Mean }),
		AleatoricVariance: mergeField(func(m *Member) []float64 { return m.AleatoricVariance }),
		EpistemicVariance: mergeField(func(m *Member) []float64 { return m.EpistemicVariance }),
		TotalVariance:     mergeField(func(m *Member) []float64 { return m.TotalVariance }),
		Lower:             mergeField(func(m *Member) []float64 { return m.Lower }),
		Upper:             mergeField(func(m *Member) []float64 { return m.Upper }),
		Parameters:        maps.Clone(members[0].Parameters),
	}
	for c := range members[0].Components {
		merged.Components = append(merged.Components, Component{
			Weight:   mergeField(func(m *Member) []float64 { return m.Components[c].Weight }),
			Mean:     mergeField(func(m *Member) []float64 { return m.Components[c].Mean }),
			Variance: mergeField(func(m *Member) []float64 { return m.Components[c].Variance }),
		})
	}
	for name := range merged.Parameters {
		merged.Parameters[name] = mergeField(func(m *Member) []float64 { return m.Parameters[name] })
	}
	return merged
}

// AverageColumns returns the elementwise mean of columns of equal length.
func AverageColumns(columns [][]float64) []float64 {
	mean := make([]float64, len(columns[0]))
	for _, column := range columns {
		for i, value := range column {
			mean[i] += value / float64(len(columns))
		}
	}
	return mean
}

func concatenateColumns(columns [][]float64) []float64 { return slices.Concat(columns...) }

func collect[From, To any](items []From, getField func(*From) To) []To {
	fields := make([]To, len(items))
	for k := range items {
		fields[k] = getField(&items[k])
	}
	return fields
}

// selectRows returns the values at the given indices, or nil if values is nil.
func selectRows(values []float64, rows []int) []float64 {
	if values == nil {
		return nil
	}
	return collect(rows, func(row *int) float64 { return values[*row] })
}

// valueAt returns values[row], or 0 if values is nil.
func valueAt(values []float64, row int) float64 {
	if values == nil {
		return 0
	}
	return values[row]
}
