package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTabulateResults(t *testing.T) {
	// The intervals have a width of 2, and only the row with the largest mean lies outside, by 1.
	p := prediction{
		Mean:       []float64{5, 1, 2, 3, 4},
		Lower:      []float64{4, 0, 1, 2, 3},
		Upper:      []float64{6, 2, 3, 4, 5},
		CPUSeconds: 1.5,
		y:          []float64{7, 2, 2, 3, 4},
	}
	assert.Equal(t,
		[][]string{{"set", "model", "1", "1", "", "6 ± 4", "80.0 ± 20.0", "100 100 100 100 0", "1.5"}},
		tabulateResults([]result{{"set", "model", []prediction{p}}}).Rows)
}
