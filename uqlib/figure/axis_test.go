package figure

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComputeTicksUsesRoundValues(t *testing.T) {
	for expected, a := range map[string]axis{
		"0 0.2 0.4 0.6 0.8 1.0":         {max: 1},
		"−0.10 −0.05 0 0.05 0.10":       {min: -0.12, max: 0.12},
		"1 2 3":                         {min: 0.9, max: 3.1, isInteger: true},
		"0.001 0.01 0.1 1":              {min: 0.001, max: 1, isLog: true},
		"10⁻⁶ 10⁻⁵ 10⁻⁴ 10⁻³":           {min: 9e-7, max: 2e-3, isLog: true},
		"0 1e−5 2e−5 3e−5 4e−5":         {max: 4.5e-5},
		"0 1e7 2e7 3e7 4e7":             {max: 4.5e7},
		"1000000 1000001 1000002":       {min: 1e6, max: 1e6 + 2, isInteger: true},
		"0.02 0.05 0.1 0.2":             {min: 0.015, max: 0.3, isLog: true},
		"0 2e−4 4e−4 6e−4 8e−4 1e−3":    {max: 1e-3},
		"3.700 3.701 3.702 3.703 3.704": {min: 3.7, max: 3.7045},
	} {
		var labels []string
		for _, tick := range a.computeTicks(5) {
			labels = append(labels, tick.label)
		}
		assert.Equal(t, expected, strings.Join(labels, " "))
	}
}
