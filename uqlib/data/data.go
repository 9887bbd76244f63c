// Package data holds labelled examples in the form that networks train on.
package data

import (
	"errors"
	"fmt"
	"math"
)

// Set is a table of examples, stored in row-major order.
type Set struct {
	// Shape is the shape of one input: [features] or [channels, height, width].
	Shape []int
	// X holds Len() inputs of Width() values each.
	X []float32
	// Y holds the same number of labels for each input, usually one. It may be nil for prediction.
	Y []float32
}

// Splits are the disjoint parts of a data set.
type Splits struct {
	Train, Validation, Test Set
}

// FromColumns returns an unlabelled set with one input value from each column. It panics if their lengths differ.
func FromColumns(first []float64, others ...[]float64) Set {
	columns := append([][]float64{first}, others...)
	set := Set{Shape: []int{len(columns)}, X: make([]float32, len(first)*len(columns))}
	for columnIndex, column := range columns {
		if len(column) != len(first) {
			panic(fmt.Sprintf("data.FromColumns: column %d has %d values, but column 1 has %d",
				columnIndex+1, len(column), len(first)))
		}
		for rowIndex, value := range column {
			set.X[rowIndex*len(columns)+columnIndex] = float32(value)
		}
	}
	return set
}

// Width returns the number of values in one input.
func (s Set) Width() int {
	width := 1
	for _, size := range s.Shape {
		width *= size
	}
	return width
}

// Len returns the number of examples.
func (s Set) Len() int { return len(s.X) / max(s.Width(), 1) }

// Targets returns the number of labels of one example.
func (s Set) Targets() int { return len(s.Y) / max(s.Len(), 1) }

// Input returns the input of the example at index, as a subslice of X.
func (s Set) Input(index int) []float32 {
	width := s.Width()
	return s.X[index*width : (index+1)*width]
}

// Column returns the input value with the given index of every example. It panics unless 0 ≤ index < Width().
func (s Set) Column(index int) []float64 {
	values := make([]float64, s.Len())
	for i := range values {
		values[i] = float64(s.Input(i)[index])
	}
	return values
}

// Labels returns the labels of the target with the given index, as the float64 values that package score takes.
func (s Set) Labels(target int) []float64 {
	labels := make([]float64, s.Len())
	targetCount := s.Targets()
	for i := range labels {
		labels[i] = float64(s.Y[i*targetCount+target])
	}
	return labels
}

// Rows returns a copy of the examples at indices, in that order.
func (s Set) Rows(indices []int) Set {
	targetCount := s.Targets()
	subset := Set{
		Shape: s.Shape,
		X:     make([]float32, 0, len(indices)*s.Width()),
		Y:     make([]float32, 0, len(indices)*targetCount),
	}
	for _, i := range indices {
		subset.X = append(subset.X, s.Input(i)...)
		subset.Y = append(subset.Y, s.Y[i*targetCount:(i+1)*targetCount]...)
	}
	return subset
}

// Check returns an error for an invalid Shape, an empty or ragged set, or the first row (1-based) that is not finite.
func (s Set) Check() error {
	if len(s.Shape) != 1 && len(s.Shape) != 3 {
		return fmt.Errorf("input shape is %v: use [features] or [channels, height, width]", s.Shape)
	}
	for _, size := range s.Shape {
		if size < 1 {
			return fmt.Errorf("input shape is %v: every size must be at least 1", s.Shape)
		}
	}
	if len(s.X) == 0 {
		return errors.New("the set has no examples: give at least one")
	}
	if len(s.X)%s.Width() != 0 || len(s.Y)%s.Len() != 0 {
		return fmt.Errorf("%d input values and %d labels do not divide into rows of shape %v: give every row the same length",
			len(s.X), len(s.Y), s.Shape)
	}
	if err := checkFinite("input", s.X, s.Width()); err != nil {
		return err
	}
	return checkFinite("label", s.Y, s.Targets())
}

func checkFinite(kind string, values []float32, width int) error {
	for i, v := range values {
		if !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) {
			return fmt.Errorf("row %d has the %s %v: remove the row or give a finite number", i/width+1, kind, v)
		}
	}
	return nil
}
