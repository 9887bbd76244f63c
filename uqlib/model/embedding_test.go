package model

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
)

func TestBinsArePiecewiseLinear(t *testing.T) {
	layout := preprocess.Layout{NumericCount: 2, FeatureCount: 2}
	e := embedding{Bins: fitBins([]float32{0, 1, 1, 0, 2, 1, 3, 0, 10, 1}, layout, 2)}
	assert.Equal(t, []columnBins{{Column: 0, Edges: []float32{0, 2, 10}}}, e.Bins, "a binary column has no bins")
	expected := []float32{-5, 1, -0.75, -0.25, 1, 0, -0.25, -0.25, 4, 1, 0.25, 0, 99, 0, 0.25, 0.75}
	assert.Equal(t, expected, e.apply([]float32{-5, 1, 1, 0, 4, 1, 99, 0}, layout))
}
