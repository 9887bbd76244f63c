package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxMagnitude is the largest absolute value accepted. Squaring it or padding an axis does not overflow.
const maxMagnitude = 1e150

// checkValues returns an error for the first of values that a linear or log axis cannot show.
func checkValues(name string, isLog bool, values ...float64) error {
	for i, v := range values {
		if math.Abs(v) <= maxMagnitude && (v > 0 || !isLog) {
			continue
		}
		remedy := "give a finite number within ±1e150"
		if isLog && v <= 0 {
			remedy = "a log axis needs values above 0"
		}
		if len(values) == 1 {
			return fmt.Errorf("%s is %g: %s", name, v, remedy)
		}
		return fmt.Errorf("%s is %g in row %d: %s", name, v, i+1, remedy)
	}
	return nil
}

// computeMeanStd returns the mean and the population standard deviation of values.
func computeMeanStd(values []float64) (mean, std float64) {
	mean = floats.Sum(values) / float64(len(values))
	var sumOfSquares float64
	for _, v := range values {
		sumOfSquares += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(sumOfSquares / float64(len(values)))
}

// computeQuasiRandom returns a term of the golden-ratio low-discrepancy sequence on [0, 1).
// The sequence is aperiodic, so it does not alias with a periodic order of the rows.
func computeQuasiRandom(index int) float64 {
	_, fraction := math.Modf(0.5 + float64(index)*math.Phi)
	return fraction
}

// A sortedSample is a sorted subsample of bounded size, for approximate quantiles.
type sortedSample []float64

func newSortedSample(values []float64) sortedSample {
	const maxSize = 2000
	s := make([]float64, min(len(values), maxSize))
	copy(s, values)
	if len(s) < len(values) {
		for i := range s {
			s[i] = values[int(computeQuasiRandom(i)*float64(len(values)))]
		}
	}
	slices.Sort(s)
	return s
}

func (s sortedSample) quantile(p float64) float64 { return s[int(math.Round(p*float64(len(s)-1)))] }

// outlierFactor is the multiple of a robust scale beyond which a value is an outlier.
const outlierFactor = 3

// inlierRange returns the extremes of the values within outlierFactor interdecile ranges of the outer deciles.
func (s sortedSample) inlierRange() (low, high float64) {
	margin := outlierFactor * (s.quantile(0.9) - s.quantile(0.1))
	start, _ := slices.BinarySearch(s, s.quantile(0.1)-margin)
	end, _ := slices.BinarySearch(s, math.Nextafter(s.quantile(0.9)+margin, math.Inf(1)))
	return s[start], s[end-1]
}

// outlierThreshold returns the value from which a σ or an absolute error is an outlier.
// There is no lower threshold: these quantities have long left tails, which are bounded by 0.
func (s sortedSample) outlierThreshold() float64 {
	if upperDecile := s.quantile(0.9); upperDecile > 0 {
		return outlierFactor * upperDecile
	}
	return math.Inf(1)
}

// estimateDensity returns a Gaussian kernel density estimate of values at evenly spaced positions along a, scaled to
// a maximum of 1. It convolves a linearly binned histogram, so the cost per value is independent of the bandwidth.
func estimateDensity(values []float64, sample sortedSample, a axis) []float64 {
	const gridSize = 500
	const kernelRadius = 4 // In bandwidths.
	counts := make([]float64, gridSize)
	low := a.transform(a.min)
	binsPerUnit := (gridSize - 1) / (a.transform(a.max) - low)
	for _, v := range values {
		if position := (a.transform(v) - low) * binsPerUnit; position >= 0 && position < gridSize-1 {
			i := int(position)
			counts[i] += float64(i+1) - position
			counts[i+1] += position - float64(i)
		}
	}
	// Silverman's rule, with the standard deviation estimated from the interquartile range.
	std := (a.transform(sample.quantile(0.75)) - a.transform(sample.quantile(0.25))) * binsPerUnit / 1.34
	bandwidth := min(max(0.9*std*math.Pow(float64(len(values)), -0.2), 1), gridSize/10)
	density := make([]float64, gridSize)
	maxShift := int(kernelRadius * bandwidth)
	for shift := -maxShift; shift <= maxShift; shift++ {
		weight := math.Exp(-float64(shift*shift) / (2 * bandwidth * bandwidth))
		floats.AddScaled(density[max(shift, 0):gridSize+min(shift, 0)], weight, counts[max(-shift, 0):gridSize-max(shift, 0)])
	}
	if peak := floats.Max(density); peak > 0 {
		floats.Scale(1/peak, density)
	}
	return density
}

// collectDistinct returns the distinct keys of items, in order of first appearance.
func collectDistinct[T any, K comparable](items []T, getKey func(T) K) (keys []K) {
	seen := map[K]bool{}
	for _, item := range items {
		if key := getKey(item); !seen[key] {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys
}
