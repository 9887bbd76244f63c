package score

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestErrorsNameTheInvalidInput(t *testing.T) {
	getError := func(_ any, err error) error { return err }
	ones := []float64{1, 1, 1}
	for expected, err := range map[string]error{
		"sigma is 0 in row 2":          getError(All(ones, ones, []float64{1, 0, 1})),
		"sigma is -1 in row 3":         getError(PIT(ones, ones, []float64{1, 1, -1})),
		"mean is NaN in row 1":         getError(RMSE(ones, []float64{math.NaN(), 1, 1})),
		"y is +Inf in row 3":           getError(CalibrationCurve([]float64{1, 1, math.Inf(1)}, ones, ones)),
		"y has 3 rows but mean has 2":  getError(NLL(ones, ones[:2], ones)),
		"y has no rows":                getError(Bootstrap(nil, nil, nil, nil)),
		"needs at least 2":             getError(Bootstrap(ones[:1], ones[:1], ones[:1], nil)),
		"resamples is -1":              getError(Bootstrap(ones, ones, ones, &BootstrapOptions{Resamples: -1})),
		"level is 90":                  getError(Coverage(ones, ones, ones, 90)),
		"overflow a float64":           getError(All(ones, ones, []float64{1, 1, 1e200})),
		"lower is 2 but upper is 1":    getError(IntervalCoverage(ones, []float64{0, 2, 0}, ones)),
		"true sigma is -0.5 in row 2:": getError(AgainstTrueSigma([]float64{1, -0.5, 1}, ones)),
		"PIT value is 2 in row 1":      getError(CalibrationCurveOf([]float64{2})),
		"bin count is 0":               getError(BinValues(ones, 0)),
	} {
		assert.ErrorContains(t, err, expected)
	}
}
