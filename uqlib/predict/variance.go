package predict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxLikelihoodRows bounds the rows on which a VarianceModel is fitted. It has at most five parameters.
	maxLikelihoodRows = 2500
	// The standard deviations of the Gaussian priors on the logarithms of the parameters. The Laplace term has a
	// narrow one, since held-out rows rarely include the gaps where that term matters.
	epistemicScalePrior = 0.5
	widePrior           = 4
	// minTailGain is the gain in summed log likelihood for which the tail's two parameters are accepted.
	minTailGain = 3
	// The starting point of the tail's parameters.
	initialTailWeight, initialTailScale = 0.02, 10
	tailStartShift                      = 0.2
	maxTailWeight                       = 0.2
	// medianSquaredNormal is the median of z² for a standard Gaussian.
	medianSquaredNormal = 0.455
	// minVariance keeps every σ positive in single precision.
	minVariance = 1e-30
)

// VarianceModel corrects the members' Gaussians. A component with the variance s² gets
// NoiseScale·s² + NoiseFloor. All of a member's components then widen by the one factor that adds EpistemicScale times
// its EpistemicVariance.
type VarianceModel struct {
	NoiseScale     float64 `json:"noise_scale"`
	NoiseFloor     float64 `json:"noise_floor"`
	EpistemicScale float64 `json:"epistemic_scale"`
	// TailWeight is the weight of one more Gaussian, at the mean and with TailScale times the row's variance. It
	// accounts for large residuals that occur only on held-out rows.
	TailWeight float64 `json:"tail_weight,omitzero"`
	TailScale  float64 `json:"tail_scale,omitzero"`
	// WeightShift is added to the weight of every component, which stays non-negative, before renormalising. Below 0 it
	// removes stray components that inflate σ. Above 0 it restores rare components that overfitting has suppressed.
	WeightShift float64 `json:"weight_shift,omitzero"`
	// OffsetGrowth moves every component away from its member's heaviest one by this fraction of their distance. Weight
	// decay pulls a rare component towards the others, which biases the mean.
	OffsetGrowth float64 `json:"offset_growth,omitzero"`
	// NoiseFraction is the fraction of the corrected aleatoric variance that is noise. The remainder is error of the
	// mean, and is reported as epistemic.
	NoiseFraction float64 `json:"noise_fraction"`
}

var uncalibratedVariances = VarianceModel{NoiseScale: 1, EpistemicScale: 1, NoiseFraction: 1}

// varianceParts decomposes one row's variance, without the tail and the known variances.
type varianceParts struct {
	aleatoric, epistemic float64
	// betweenMembers is the variance of the members' means.
	betweenMembers float64
}

func (v varianceParts) total() float64 { return v.aleatoric + v.epistemic + v.betweenMembers }

// rowBuilder builds the corrected mixture of one row at a time.
type rowBuilder struct {
	*Predictions
	// components holds each member's.
	components [][]Component
}

func newRowBuilder(p *Predictions) rowBuilder {
	return rowBuilder{p, collect(p.Members, (*Member).components)}
}

// appendRow appends the row's Gaussians under the model v to gaussians.
func (b rowBuilder) appendRow(gaussians rowMixture, v VarianceModel, row int) (rowMixture, varianceParts) {
	var parts varianceParts
	memberFraction := 1 / float64(len(b.Members))
	memberWeight := (1 - v.TailWeight) * memberFraction
	known := minVariance + valueAt(b.KnownAleatoricVariance, row) + valueAt(b.KnownEpistemicVariance, row)
	for k, components := range b.components {
		member := &b.Members[k]
		mean := member.Mean[row]
		var weightSum, aleatoric float64
		for c := range components {
			weight, offset := components[c].getWeight(row, v.WeightShift), components[c].Mean[row]-mean
			weightSum += weight
			aleatoric += weight * (v.NoiseScale*components[c].Variance[row] + offset*offset)
		}
		aleatoric = aleatoric/weightSum + v.NoiseFloor
		weightScale := memberWeight / weightSum
		anchor := 0.0
		if v.OffsetGrowth != 0 {
			anchor = slices.MaxFunc(components, func(a, b Component) int {
				return cmp.Compare(a.getWeight(row, 0), b.getWeight(row, 0))
			}).Mean[row]
		}
		epistemic := v.EpistemicScale * valueAt(member.EpistemicVariance, row)
		inflation := 1 + epistemic/(aleatoric+minVariance)
		for c := range components {
			variance := (v.NoiseScale*components[c].Variance[row]+v.NoiseFloor)*inflation + known
			gaussians = append(gaussians, gaussian{
				weight: float32(weightScale * components[c].getWeight(row, v.WeightShift)),
				mean:   float32(components[c].Mean[row] + v.OffsetGrowth*(components[c].Mean[row]-anchor)),
				sigma:  float32(math.Sqrt(variance)),
			})
		}
		deviation := mean - b.Mean[row]
		parts.aleatoric += memberFraction * aleatoric
		parts.epistemic += memberFraction * epistemic
		parts.betweenMembers += memberFraction * deviation * deviation
	}
	if v.TailWeight > 0 {
		sigma := math.Sqrt(v.TailScale*parts.total() + known)
		gaussians = append(gaussians, gaussian{float32(v.TailWeight), float32(b.Mean[row]), float32(sigma)})
	}
	return gaussians, parts
}

func (c *Component) getWeight(row int, shift float64) float64 {
	if c.Weight == nil {
		return 1
	}
	if weight := c.Weight[row] + shift; weight > 0 {
		return weight
	}
	return 0
}

// apply returns p with the corrected mixture and its three σ.
func (v VarianceModel) apply(p Predictions) Predictions {
	builder := newRowBuilder(&p)
	p.SigmaAleatoric = make([]float64, p.Len())
	p.SigmaEpistemic = make([]float64, p.Len())
	p.SigmaTotal = make([]float64, p.Len())
	p.mixture = &mixture{stride: len(builder.components) * len(builder.components[0])}
	if v.TailWeight > 0 {
		p.mixture.stride++
	}
	p.mixture.gaussians = make([]gaussian, p.Len()*p.mixture.stride)
	means := slices.Clone(p.Mean)
	for row := range p.Len() {
		components, parts := builder.appendRow(p.mixture.row(row)[:0], v, row)
		mean, total := components.computeMoments()
		if v.WeightShift != 0 || v.OffsetGrowth != 0 {
			means[row] = mean
		}
		knownAleatoric := valueAt(p.KnownAleatoricVariance, row)
		estimated := max(total-knownAleatoric-valueAt(p.KnownEpistemicVariance, row), 0)
		aleatoric := min(estimated*v.NoiseFraction*parts.aleatoric/(parts.total()+minVariance)+knownAleatoric, total)
		p.SigmaAleatoric[row] = math.Sqrt(aleatoric)
		p.SigmaEpistemic[row] = math.Sqrt(total - aleatoric)
		p.SigmaTotal[row] = math.Sqrt(total)
	}
	p.Mean = means
	return p
}

// fitVarianceModel maximises the likelihood of the labels y under the mixtures of p.
func fitVarianceModel(y []float64, p Predictions) VarianceModel {
	builder := newRowBuilder(&p)
	var buffer rowMixture
	computeLoss := func(v VarianceModel) (loss float64) {
		for i := range min(len(y), maxLikelihoodRows) {
			row := max(i, i*len(y)/maxLikelihoodRows)
			buffer, _ = builder.appendRow(buffer[:0], v, row)
			loss -= buffer.computeLogDensity(y[row])
		}
		return loss
	}

	// The parameters are logarithms, relative to an initial model in which the floor is a small part of the variance.
	const initialFloorFraction = 0.1
	initialFloor := initialFloorFraction * estimateTypicalVariance(y, p)
	decode := func(x []float64) VarianceModel {
		v := VarianceModel{
			NoiseScale:     math.Exp(x[0]),
			NoiseFloor:     initialFloor * math.Exp(x[1]),
			EpistemicScale: math.Exp(x[2]),
		}
		if len(x) > 3 {
			v.TailWeight = min(initialTailWeight*math.Exp(x[3]), maxTailWeight)
			v.TailScale = 1 + initialTailScale*math.Exp(x[4])
		}
		return v
	}
	priors := []float64{widePrior, widePrior, epistemicScalePrior, widePrior, widePrior}
	objective := func(x []float64) float64 {
		loss := computeLoss(decode(x))
		for i, value := range x {
			loss += value * value / (2 * priors[i] * priors[i])
		}
		return loss
	}
	best, loss := minimize(objective, make([]float64, 3))
	// The search for a tail starts with somewhat narrower components, and only if that point is already competitive.
	start := []float64{best[0] - tailStartShift, best[1] - tailStartShift, best[2], 0, 0}
	if objective(start) < loss+minTailGain {
		if withTail, tailLoss := minimize(objective, start); tailLoss < loss-minTailGain {
			best = withTail
		}
	}
	v := decode(best)
	if p.Members[0].Components != nil {
		v = builder.correctComponents(v, y)
	}
	v.NoiseFraction = builder.estimateNoiseFraction(v)
	return v
}

// maxWeightShift is small enough to leave one of 20 components a positive weight.
const maxWeightShift = 0.01

// correctComponents returns v with the OffsetGrowth and then the WeightShift that give y the highest likelihood. Each
// stays 0 unless the gain is clear. The mixture's own likelihood barely notices a stray component, so that of the
// Gaussian with its moments counts too. Both barely notice a bias from rare large values, so the likelihood of the
// summed residuals counts as well.
func (b rowBuilder) correctComponents(v VarianceModel, y []float64) VarianceModel {
	const momentWeight, minOffsetGain, minShiftGain = 1.0 / 3, 1.5, 0.5
	const biasWeight = 3
	var buffer rowMixture
	computeLoss := func() (loss float64) {
		var residualSum, varianceSum float64
		for row, label := range y {
			buffer, _ = b.appendRow(buffer[:0], v, row)
			mean, variance := buffer.computeMoments()
			loss += momentWeight*(math.Log(variance)+(label-mean)*(label-mean)/variance)/2 - buffer.computeLogDensity(label)
			residualSum += label - mean
			varianceSum += variance
		}
		return loss + biasWeight*residualSum*residualSum/(2*varianceSum)
	}
	chooseValue := func(parameter *float64, minGain float64, values ...float64) {
		bestValue, bestLoss := 0.0, computeLoss()-minGain
		for _, *parameter = range values {
			if loss := computeLoss(); loss < bestLoss {
				bestValue, bestLoss = *parameter, loss
			}
		}
		*parameter = bestValue
	}
	chooseValue(&v.OffsetGrowth, minOffsetGain, 0.1, 0.2, 0.35, 0.5, 0.75)
	chooseValue(&v.WeightShift, minShiftGain, -0.001, -0.003, -maxWeightShift, 0.001, 0.003, maxWeightShift)
	return v
}

// estimateTypicalVariance returns the variance of a Gaussian with the median squared residual of p.
func estimateTypicalVariance(y []float64, p Predictions) float64 {
	squares := make([]float64, len(y))
	for row, label := range y {
		squares[row] = (label - p.Mean[row]) * (label - p.Mean[row])
	}
	slices.Sort(squares)
	return max(squares[len(squares)/2]/medianSquaredNormal, minVariance)
}

// minimize returns a local minimum of objective and its value, by compass search from start.
func minimize(objective func([]float64) float64, start []float64) (x []float64, value float64) {
	const initialStep, minStep, minDecrease, maxSweeps = 1.0, 0.03, 0.1, 20
	x = slices.Clone(start)
	value = objective(x)
	tryMove := func(axis int, step float64) bool {
		x[axis] += step
		if candidate := objective(x); candidate < value-minDecrease {
			value = candidate
			return true
		}
		x[axis] -= step
		return false
	}
	for step := initialStep; step > minStep; step /= 3 {
		for sweep, hasMoved := 0, true; hasMoved && sweep < maxSweeps; sweep++ {
			hasMoved = false
			for axis := range x {
				hasMoved = tryMove(axis, step) || tryMove(axis, -step) || hasMoved
			}
		}
	}
	return x, value
}

// estimateNoiseFraction splits the corrected variance. Held-out residuals determine its total, but say almost nothing
// about how much of that is noise, so the split comes from the members' own two variances.
//
// Keeping their ratio overestimates the noise, since they miss part of the mean's error. Keeping their aleatoric
// variance underestimates it, since they saw the labels. The result is a weighted geometric mean of the two. The second
// has no weight at either end: its sampling error would swamp a small epistemic variance, and members that call
// nearly all variance epistemic have interpolated their labels.
func (b rowBuilder) estimateNoiseFraction(v VarianceModel) float64 {
	var original, corrected varianceParts
	var buffer rowMixture
	for row := range b.Len() {
		var after varianceParts
		buffer, after = b.appendRow(buffer[:0], v, row)
		weight := 1 / (after.total() + minVariance)
		for k := range b.Members {
			original.aleatoric += weight * b.Members[k].AleatoricVariance[row]
			original.epistemic += weight * valueAt(b.Members[k].EpistemicVariance, row)
		}
		corrected.aleatoric += weight * after.aleatoric
		corrected.epistemic += weight * after.epistemic
	}
	const weightScale = 27.0 / 8 // The weight peaks at ½, for an epistemic fraction of ⅓.
	fromRatio := original.aleatoric / original.total() * corrected.total() / corrected.aleatoric
	fromAbsolute := original.aleatoric / float64(len(b.Members)) / corrected.aleatoric
	fraction := original.epistemic / original.total()
	weight := weightScale * fraction * (1 - fraction) * (1 - fraction)
	return min(math.Pow(fromRatio, 1-weight)*math.Pow(fromAbsolute, weight), 1)
}
