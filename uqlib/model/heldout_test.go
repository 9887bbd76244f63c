package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResampleFollowsWeights(t *testing.T) {
	assert.Equal(t, []int{0, 2, 3}, resample([]float64{1, 0, 1, 1}, 3))
	assert.Equal(t, []int{0, 0, 0, 2}, resample([]float64{6, 0, 2}, 4))
	assert.Empty(t, resample([]float64{0, 0}, 0))
}
