package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSigmaAlExcludesAndCountsOutliers(t *testing.T) {
	sample := generateSigmaSamples(500)[2]
	sample.Values = append(sample.Values, 1e6, 500)
	assert.Subset(t, parseSVG(t, SigmaAl(sample)).listTexts(), []string{"0.10", "2 more, up to 1e+06 →"})
}

func TestAxesIncludeLongLeftTails(t *testing.T) {
	values := generateValues(1000, func(i int) float64 { return min(0.1, 0.02+float64(i)/1000) })
	_, x := newRidges([]SigmaSample{{SigmaY: 0.1, Values: values}})
	assert.LessOrEqual(t, x.min, 0.025)
	assert.LessOrEqual(t, fitInlierAxis(values).min, 0.02)
}

func TestSigmaAlUsesLogAxisForWideNoiseRange(t *testing.T) {
	var samples []SigmaSample
	for _, level := range []float64{1, 0.01, 0.1} {
		samples = append(samples, SigmaSample{SigmaY: level, Values: []float64{level}})
	}
	lines := filterPaths(parsePanel(t, SigmaAl(samples...), Axes{LogX: true}), "stroke-dasharray", "4,2.5")
	assertCoordinates(t, []float64{-2, -1, 0}, computeCentroids(lines).x)
}
