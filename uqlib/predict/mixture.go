package predict

import (
	"math"

	"github.com/deepuq/deepuq/uqlib/calibrate"
)

const (
	// maxProbit bounds |Φ⁻¹(F)|, beyond which F is within 1e-12 of 0 or 1 and has no precision left.
	maxProbit = 7
	// probitTolerance is the residual, in probits, at which the search for a quantile takes its last Newton step.
	probitTolerance = 1e-3
	// maxQuantileIterations exceeds the number of bisections that exhaust a float64.
	maxQuantileIterations = 100
)

// gaussian is one component of one row. It is single precision, as the networks are.
type gaussian struct{ weight, mean, sigma float32 }

// mixture holds stride components for each row.
type mixture struct {
	stride    int
	gaussians []gaussian
}

func (m *mixture) row(index int) rowMixture { return m.gaussians[index*m.stride:][:m.stride] }

// rowMixture is one row's components. Their weights sum to 1, up to rounding.
type rowMixture []gaussian

// computeMoments returns the mean and the variance.
func (r rowMixture) computeMoments() (mean, variance float64) {
	origin := float64(r[0].mean)
	var weightSum, first, second float64
	for _, g := range r {
		weight, offset := float64(g.weight), float64(g.mean)-origin
		weightSum += weight
		first += weight * offset
		second += weight * (offset*offset + float64(g.sigma)*float64(g.sigma))
	}
	first /= weightSum
	return origin + first, second/weightSum - first*first
}

// computeProbit returns Φ⁻¹(F(x)), limited to ±maxProbit, and the approximate density at x.
func (r rowMixture) computeProbit(x float64) (probit, density float64) {
	table := getNormalTable()
	var weightSum, probability float64
	for _, g := range r {
		weight, precision := float64(g.weight), 1/float64(g.sigma)
		cdf, pdf := table.evaluate((x - float64(g.mean)) * precision)
		weightSum += weight
		probability += weight * cdf
		density += weight * precision * pdf
	}
	return clampProbit(calibrate.Probit(min(probability/weightSum, 1))), density
}

func clampProbit(probit float64) float64 { return max(-maxProbit, min(probit, maxProbit)) }

// computeLogDensity returns the log density at x. It does not underflow in the tails.
func (r rowMixture) computeLogDensity(x float64) float64 {
	maxExponent, sum := math.Inf(-1), 0.0
	for _, g := range r {
		if g.weight == 0 {
			continue
		}
		exponent := computeNormalLogDensity((x - float64(g.mean)) / float64(g.sigma))
		if term := float64(g.weight) / float64(g.sigma); exponent > maxExponent {
			sum = sum*math.Exp(maxExponent-exponent) + term
			maxExponent = exponent
		} else {
			sum += term * math.Exp(exponent-maxExponent)
		}
	}
	return maxExponent + math.Log(sum)
}

// findQuantile returns the x with Φ⁻¹(F(x)) = probit. It uses Newton's method on that function, which is linear for a
// Gaussian, and bisects when a step leaves the bracket.
func (r rowMixture) findQuantile(probit float64) float64 {
	probit = clampProbit(probit)
	low, high := math.Inf(1), math.Inf(-1)
	x := 0.0
	for _, g := range r {
		quantile := float64(g.mean) + probit*float64(g.sigma)
		x += float64(g.weight) * quantile
		if quantile < low {
			low = quantile
		}
		if quantile > high {
			high = quantile
		}
	}
	for range maxQuantileIterations {
		current, density := r.computeProbit(x)
		if current < probit {
			low = x
		} else {
			high = x
		}
		next := x + (probit-current)*math.Exp(computeNormalLogDensity(current))/density
		isBracketed := next >= low && next <= high
		if math.Abs(probit-current) < probitTolerance && isBracketed {
			return next
		}
		if !isBracketed || math.Abs(next-x) > (high-low)/2 || math.Abs(current) == maxProbit {
			next = low/2 + high/2
		}
		if next == x {
			break
		}
		x = next
	}
	return x
}
