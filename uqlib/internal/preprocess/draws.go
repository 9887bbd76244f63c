package preprocess

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Draw is one Monte Carlo sample of what is uncertain in a row. All rows share the draws, so no prediction depends on
// the other rows.
type Draw struct {
	// normals holds a standard normal value for each number, to multiply its excess error bar.
	normals []float64
	// scaledValues holds a replacement for each number, in case it is missing.
	scaledValues []float64
	// levels holds a replacement for each category, in case its level is unseen.
	levels []int
}

// Uncertainty reports whether a row's prediction must be averaged over [Pipeline.Draws]. The variance between the
// draws is aleatoric for an error bar beyond the training range or a missing number that training did not teach,
// and epistemic for an unseen category.
func (p *Pipeline) Uncertainty(in *Inputs, row int) (aleatoric, epistemic bool) {
	for j := range p.Numbers {
		n := &p.Numbers[j]
		aleatoric = aleatoric || n.isMarginalized(in.numbers[j][row]) ||
			n.Error != nil && n.Error.excessSigma(in.errors[j][row]) > 0
	}
	for _, levels := range in.levels {
		epistemic = epistemic || levels[row] == unseenLevel
	}
	return aleatoric, epistemic
}

// Draws returns a fixed set of at least 32 draws. Their normal values have a mean of exactly 0, a variance of exactly
// 1 and no correlation, so that a linear function's variance is exact. Levels occur as often as in training.
func (p *Pipeline) Draws() []Draw {
	const minPairCount = 16
	errorBarCount := 0
	for _, n := range p.Numbers {
		if n.Error != nil {
			errorBarCount++
		}
	}
	draws := make([]Draw, 2*max(errorBarCount, minPairCount))
	random := rand.New(rand.NewPCG(0, 0))
	p.drawNormals(draws, random)
	p.drawLevels(draws, random)
	p.drawScaledValues(draws, random)
	return draws
}

// drawNormals fills the two halves of draws with antithetic pairs, orthogonalised by Gram–Schmidt.
func (p *Pipeline) drawNormals(draws []Draw, random *rand.Rand) {
	pairCount := len(draws) / 2
	var basis [][]float64
	for _, n := range p.Numbers {
		values := make([]float64, pairCount)
		if n.Error != nil {
			for k := range values {
				values[k] = random.NormFloat64()
			}
			for _, other := range basis {
				floats.AddScaled(values, -floats.Dot(values, other)/float64(pairCount), other)
			}
			floats.Scale(math.Sqrt(float64(pairCount))/floats.Norm(values, 2), values)
			basis = append(basis, values)
		}
		for k, v := range values {
			draws[k].normals = append(draws[k].normals, v)
			draws[pairCount+k].normals = append(draws[pairCount+k].normals, -v)
		}
	}
}

// drawLevels takes a stratified sample of each category's levels.
func (p *Pipeline) drawLevels(draws []Draw, random *rand.Rand) {
	for _, c := range p.Categories {
		rowCount := 0
		for _, count := range c.Counts {
			rowCount += count
		}
		level, cumulativeCount := 0, c.Counts[0]
		for rank, k := range random.Perm(len(draws)) {
			for cumulativeCount <= rowCount*(2*rank+1)/(2*len(draws)) {
				level++
				cumulativeCount += c.Counts[level]
			}
			draws[k].levels = append(draws[k].levels, level)
		}
	}
}

// drawScaledValues takes a Latin hypercube sample with the mean and variance of a scaled column, 0 and 1.
// It is uniform, since Gaussian tails would leave the range of many columns.
func (p *Pipeline) drawScaledValues(draws []Draw, random *rand.Rand) {
	count := float64(len(draws))
	rankSD := math.Sqrt((count*count - 1) / 12)
	for range p.Numbers {
		for rank, k := range random.Perm(len(draws)) {
			draws[k].scaledValues = append(draws[k].scaledValues, (float64(rank)-(count-1)/2)/rankSD)
		}
	}
}
