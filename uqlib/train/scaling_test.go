package train

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestScaling(t *testing.T) {
	assert.Equal(t, Standard{float64(float32(3.7)), 1}, NewScaling(generateLineSet(1, 1000)).Inputs[1])
	images := data.Set{Shape: []int{2, 1, 2}, X: []float32{1, 3, 10, 10, 1, 3, 30, 30}, Y: []float32{0, 5, 4, 7}}
	scaled := NewScaling(images).apply(images)
	testkit.RequireClose(t, []float32{-1, 1, -1, -1, -1, 1, 1, 1}, scaled.X, 0, "pixels")
	testkit.RequireClose(t, []float32{-1, -1, 1, 1}, scaled.Y, 0, "labels")
}
