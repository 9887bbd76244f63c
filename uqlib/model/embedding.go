package model

import (
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/train"
)

// embedding turns the pipeline's encoded rows into network inputs. The zero value passes them through.
type embedding struct {
	// Bins appends a piecewise-linear encoding of numbers (Gorishniy, Rubachev and Babenko 2022), with which a network
	// can fit steps and other irregular dependence on a column.
	Bins []columnBins `json:"bins,omitempty"`
	// Projection replaces the pixels by their principal components.
	Projection *train.Projection `json:"projection,omitempty"`
}

// columnBins encodes one number. Each bin's input rises linearly from its lower edge to its upper, and is constant
// outside them.
type columnBins struct {
	Column int       `json:"column"`
	Edges  []float32 `json:"edges"`
}

// referenceBinCount is the number of bins up to which each input spans 1. More bins span less, so that the column's
// inputs keep their total variance.
const referenceBinCount = 12

// fitBins returns up to binCount quantile bins for each numeric column of the encoded rows x that has over two values.
func fitBins(x []float32, layout preprocess.Layout, binCount int) (bins []columnBins) {
	values := make([]float32, len(x)/layout.Width())
	for column := range layout.NumericCount {
		for row := range values {
			values[row] = x[row*layout.Width()+column]
		}
		slices.Sort(values)
		edges := make([]float32, binCount+1)
		for j := range edges {
			edges[j] = values[j*(len(values)-1)/binCount]
		}
		if edges = slices.Compact(edges); len(edges) > 2 {
			bins = append(bins, columnBins{column, edges})
		}
	}
	return bins
}

func (e embedding) binCount() (count int) {
	for _, bins := range e.Bins {
		count += len(bins.Edges) - 1
	}
	return count
}

// width returns the number of network inputs for rows with the given layout.
func (e embedding) width(layout preprocess.Layout) int {
	if e.Projection != nil {
		return layout.FeatureCount + len(e.Projection.Columns)
	}
	return layout.Width() + e.binCount()
}

// apply returns the network inputs for the encoded rows x.
func (e embedding) apply(x []float32, layout preprocess.Layout) []float32 {
	if e.Bins == nil && e.Projection == nil {
		return x
	}
	inputs := make([]float32, 0, len(x)/layout.Width()*e.width(layout))
	for row := range slices.Chunk(x, layout.Width()) {
		if e.Projection != nil {
			image := data.Set{Shape: layout.ImageShape, X: row[layout.FeatureCount:]}
			inputs = append(append(inputs, row[:layout.FeatureCount]...), e.Projection.Apply(image).X...)
			continue
		}
		inputs = append(inputs, row...)
		for _, bins := range e.Bins {
			inputs = bins.appendInputs(inputs, row[bins.Column])
		}
	}
	return inputs
}

// appendInputs appends an input for each bin, centred on its mean over uniformly filled bins.
func (c columnBins) appendInputs(inputs []float32, value float32) []float32 {
	step := 1 / float32(len(c.Edges)-1)
	mean, amplitude := 1-step/2, float32(math.Sqrt(float64(min(referenceBinCount*step, 1))))
	for j, upper := range c.Edges[1:] {
		var fraction float32
		if lower := c.Edges[j]; value >= upper {
			fraction = 1
		} else if value > lower {
			fraction = (value - lower) / (upper - lower)
		}
		inputs = append(inputs, amplitude*(fraction-mean))
		mean -= step
	}
	return inputs
}

// matchesLayout reports whether e can be applied to rows with the given layout.
func (e embedding) matchesLayout(layout preprocess.Layout) bool {
	if e.Projection != nil {
		return e.Bins == nil && e.Projection.IsValid() && slices.Equal(e.Projection.Shape, layout.ImageShape)
	}
	return !slices.ContainsFunc(e.Bins, func(c columnBins) bool {
		return c.Column < 0 || c.Column >= layout.NumericCount || len(c.Edges) < 2
	})
}
