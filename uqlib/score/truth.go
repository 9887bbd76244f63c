package score

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// SigmaScores compare a predicted σ with the true σ of y given the input.
type SigmaScores struct {
	// RMS and TrueRMS are the sqrtCount mean squares of the predicted and the true σ.
	RMS     float64 `json:"sigma_rms"`
	TrueRMS float64 `json:"sigma_true_rms"`
	// Ratio is RMS/TrueRMS. Above 1, the noise is overestimated on average.
	Ratio float64 `json:"sigma_ratio"`
	// RelativeError is the sqrtCount mean square of σ − true σ, divided by TrueRMS.
	// It is 0 only when every row has the true σ.
	RelativeError float64 `json:"sigma_relative_error"`
	// Correlation is Pearson's, between the two. It is 0 if either is constant.
	Correlation float64 `json:"sigma_correlation"`
}

// AgainstTrueSigma scores sigma against the true σ of each row. The model's own
// error, which it may mistake for noise, is RMSE(trueMean, mean).
func AgainstTrueSigma(trueSigma, sigma []float64) (SigmaScores, error) {
	if err := CheckColumns(Column{Name: "true sigma", Values: trueSigma}, Sigma(sigma)); err != nil {
		return SigmaScores{}, err
	}
	if i := floats.MinIdx(trueSigma); trueSigma[i] < 0 || floats.Max(trueSigma) == 0 {
		return SigmaScores{}, fmt.Errorf("true sigma is %g in row %d: give values that are not negative and not all 0",
			trueSigma[i], i+1)
	}
	sqrtCount := math.Sqrt(float64(len(sigma)))
	norm, trueNorm := floats.Norm(sigma, 2), floats.Norm(trueSigma, 2)
	return SigmaScores{
		RMS:           norm / sqrtCount,
		TrueRMS:       trueNorm / sqrtCount,
		Ratio:         norm / trueNorm,
		RelativeError: floats.Distance(sigma, trueSigma, 2) / trueNorm,
		Correlation:   floats.Dot(centerAndNormalize(sigma), centerAndNormalize(trueSigma)),
	}, nil
}

// centerAndNormalize returns the values centred and scaled to unit length, or zeros if
// they are constant up to rounding.
func centerAndNormalize(values []float64) []float64 {
	const roundingTolerance = 1e-12
	centered := slices.Clone(values)
	floats.AddConst(-floats.SumCompensated(values)/float64(len(values)), centered)
	length := floats.Norm(centered, 2)
	if length <= roundingTolerance*floats.Norm(values, 2) {
		return make([]float64, len(values))
	}
	floats.Scale(1/length, centered)
	return centered
}
