package predict

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/deepuq/deepuq/uqlib/calibrate"
	"github.com/deepuq/deepuq/uqlib/score"
)

// distribution evaluates the predictive distribution of each row in the target's units.
type distribution struct {
	// mixture is nil for Gaussian predictions, which use mean and sigma.
	mixture     *mixture
	mean, sigma []float64
	// quantileMap and transform may be nil.
	quantileMap *calibrate.Isotonic
	transform   *Transform
}

func (p Predictions) newDistribution() distribution {
	if p.IsMixture && p.mixture == nil {
		p = uncalibratedVariances.apply(p)
	}
	d := distribution{mixture: p.mixture, mean: p.Mean, sigma: p.SigmaTotal, transform: p.transform}
	if p.calibration != nil && p.calibration.Mixture != nil {
		d.quantileMap = &p.calibration.Mixture.Quantiles
	}
	return d
}

// computeQuantile returns the quantile at the probability Φ(probit).
func (d distribution) computeQuantile(row int, probit float64) float64 {
	if d.mixture == nil {
		return d.mean[row] + probit*d.sigma[row]
	}
	if d.quantileMap != nil {
		probit = d.quantileMap.Inverse(probit)
	}
	quantile := d.mixture.row(row).findQuantile(probit)
	if d.transform != nil {
		return d.transform.Inverse(quantile)
	}
	return quantile
}

// evaluate returns Φ⁻¹(F(y)) and the log density at y.
func (d distribution) evaluate(row int, y float64) (probit, logDensity float64) {
	if d.mixture == nil {
		z := (y - d.mean[row]) / d.sigma[row]
		return z, computeNormalLogDensity(z) - math.Log(d.sigma[row])
	}
	if d.transform != nil {
		logDensity = math.Log(d.transform.Slope(y))
		y = d.transform.Forward(y)
	}
	components := d.mixture.row(row)
	probit, _ = components.computeProbit(y)
	logDensity += components.computeLogDensity(y)
	if d.quantileMap == nil {
		return probit, logDensity
	}
	calibrated, slope := d.quantileMap.Forward(probit)
	return calibrated, logDensity + math.Log(slope) + (probit*probit-calibrated*calibrated)/2
}

// Quantiles returns, for each probability between 0 and 1, that quantile of every row.
func (p Predictions) Quantiles(probabilities ...float64) ([][]float64, error) {
	d := p.newDistribution()
	quantiles := make([][]float64, len(probabilities))
	for k, probability := range probabilities {
		if !(probability > 0 && probability < 1) {
			return nil, fmt.Errorf("quantile probability is %g: give a value between 0 and 1, such as 0.95", probability)
		}
		probit := calibrate.Probit(probability)
		quantiles[k] = make([]float64, p.Len())
		for row := range quantiles[k] {
			quantiles[k][row] = d.computeQuantile(row, probit)
		}
	}
	return quantiles, nil
}

// Interval returns central intervals with the nominal coverage level, such as 0.9.
//
// After calibration they are conformal, and it is an error if the calibration had too few rows for level. Before it
// they are the members' quantiles if the method has them for this level, and otherwise those of the distribution.
func (p Predictions) Interval(level float64) (lower, upper []float64, err error) {
	if err := score.CheckLevel(level); err != nil {
		return nil, nil, err
	}
	c := p.calibration
	switch hasOwnQuantiles := level == p.Level; {
	case hasOwnQuantiles && c == nil:
		lower, upper = p.averageBounds()
		return lower, upper, nil
	case hasOwnQuantiles && c.CQR != nil:
		lower, upper = p.averageBounds()
		return c.CQR.Interval(lower, upper, level)
	case c != nil && c.Mixture == nil:
		return c.Conformal.Interval(p.Mean, p.SigmaTotal, level)
	case c != nil:
		if err := c.CheckLevel(level); err != nil {
			return nil, nil, err
		}
	case !p.IsMixture:
		return calibrate.Scale{Factor: 1}.Interval(p.Mean, p.SigmaTotal, level)
	}
	bounds, err := p.Quantiles((1-level)/2, (1+level)/2)
	if err != nil {
		return nil, nil, err
	}
	return bounds[0], bounds[1], nil
}

// PIT returns each row's probability integral transform: its cumulative probability at y. The values are uniform on
// [0, 1] for calibrated predictions of a continuous target.
func (p Predictions) PIT(y []float64) ([]float64, error) {
	return p.evaluateAt(y, func(probit, _ float64) float64 { return score.NormalCDF(probit) })
}

// LogDensity returns the natural logarithm of each row's probability density at y. Its negated mean is the NLL.
func (p Predictions) LogDensity(y []float64) ([]float64, error) {
	return p.evaluateAt(y, func(_, logDensity float64) float64 { return logDensity })
}

// Density returns each row's probability density at y. To draw one row's density, repeat it with [Predictions.Rows].
func (p Predictions) Density(y []float64) ([]float64, error) {
	return p.evaluateAt(y, func(_, logDensity float64) float64 { return math.Exp(logDensity) })
}

func (p Predictions) evaluateAt(y []float64, getResult func(probit, logDensity float64) float64) ([]float64, error) {
	if err := score.Check(y, p.Mean, p.SigmaTotal); err != nil {
		return nil, err
	}
	d := p.newDistribution()
	results := make([]float64, len(y))
	for row, label := range y {
		results[row] = getResult(d.evaluate(row, label))
	}
	return results, nil
}

// Samples returns count independent draws of every row, as [draw][row]. A row's draws depend only on seed and on
// firstRowIndex plus its index, so a table gives the same samples in chunks as it does whole.
func (p Predictions) Samples(count int, seed uint64, firstRowIndex int) [][]float64 {
	const goldenRatio64 = 0x9e3779b97f4a7c15 // Spreads consecutive indices over the generator's states.
	d := p.newDistribution()
	samples := make([][]float64, count)
	for k := range samples {
		samples[k] = make([]float64, p.Len())
	}
	source := rand.NewPCG(0, 0)
	random := rand.New(source)
	for row := range p.Len() {
		source.Seed(seed, uint64(firstRowIndex+row+1)*goldenRatio64)
		for k := range samples {
			samples[k][row] = d.computeQuantile(row, random.NormFloat64())
		}
	}
	return samples
}
