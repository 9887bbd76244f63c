package preprocess

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
)

// The fractions of ordinary rows that the detector's tests flag by design, together about 1%.
const (
	extentFalseAlarmRate   = 0.003
	neighborFalseAlarmRate = 0.008
)

// Detector describes where the training rows lie, in terms of their summary features.
type Detector struct {
	Extents []Extent `json:"extents,omitempty"`
	// Whitening, unless empty, is a lower triangular matrix, row after row, that decorrelates the scaled features.
	// MaxMahalanobis bounds the length of its result.
	Whitening      []float64 `json:"whitening,omitempty"`
	MaxMahalanobis float64   `json:"radius,omitempty"`
	// References holds the scaled features of a sample of training rows. Unless it is empty, an ordinary row lies
	// within MaxNeighborDistance of one of them.
	References          []float32 `json:"-"`
	MaxNeighborDistance float64   `json:"max_neighbor_distance,omitempty"`
}

func (p *Pipeline) fitDetector(in *Inputs, groups []int) {
	columns := p.computeFeatureColumns(in)
	if len(columns) == 0 {
		return
	}
	d := &p.Detector
	groupCount := countGroups(groups)
	var scalers []Scaler
	for j, name := range p.listFeatureColumns() {
		extent := fitExtent(name, columns[j], groupCount, extentFalseAlarmRate/float64(2*len(columns)))
		d.Extents, scalers = append(d.Extents, extent), append(scalers, extent.Scaler)
	}
	points := newPointSet(columns, scalers)
	d.fitWhitening(points, groupCount)
	d.fitReferences(points, groups)
}

// fitWhitening finds narrow directions, which neighbor distances miss when there are many other features.
func (d *Detector) fitWhitening(points pointSet, groupCount int) {
	const (
		ridge               = 0.01 // No direction counts as narrower than a tenth of a standard deviation.
		quantile, margin    = 0.999, 1.5
		maxDimension        = 100
		minGroupsPerFeature = 10
		maxSampleCount      = 20_000
	)
	if points.dimension < 2 || points.dimension > maxDimension || groupCount < minGroupsPerFeature*points.dimension {
		return
	}
	points = points.selectPoints(sampleRows(points.count(), maxSampleCount))
	scaled := mat.NewDense(points.count(), points.dimension, nil)
	scaled.Apply(func(i, j int, _ float64) float64 { return float64(points.at(i)[j]) }, scaled)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, scaled, nil)
	for j := range points.dimension {
		covariance.SetSym(j, j, covariance.At(j, j)+ridge)
	}
	var cholesky mat.Cholesky
	var root mat.TriDense
	cholesky.Factorize(&covariance) // The ridge makes it positive definite, and its root invertible.
	cholesky.LTo(&root)
	_ = root.InverseTri(&root)
	for j := range points.dimension {
		d.Whitening = append(d.Whitening, mat.Row(nil, j, &root)[:j+1]...)
	}
	distances := make([]float64, points.count())
	for i := range distances {
		distances[i] = d.computeMahalanobis(scaled.RawRowView(i))
	}
	slices.Sort(distances)
	d.MaxMahalanobis = margin * stat.Quantile(quantile, stat.Empirical, distances, nil)
}

func (d *Detector) computeMahalanobis(scaled []float64) float64 {
	sum, remaining := 0.0, d.Whitening
	for j := range scaled {
		z := floats.Dot(remaining[:j+1], scaled[:j+1])
		sum += z * z
		remaining = remaining[j+1:]
	}
	return math.Sqrt(sum)
}

// fitReferences sets MaxNeighborDistance to a conformal quantile of the distance from a row to the nearest reference
// in another group, which is how far a held-out row lies from the training rows.
func (d *Detector) fitReferences(points pointSet, groups []int) {
	const (
		maxReferenceCount   = 2048
		maxCalibrationCount = 3000
		minDistance         = 0.05 // In standard deviations. A smaller hole is no gap.
	)
	calibrationRows := sampleRows(points.count(), maxCalibrationCount)
	referenceRows := slices.Clone(calibrationRows[:min(len(calibrationRows), maxReferenceCount)])
	// Central references are near the most rows, so a search that starts with them stops early.
	origin := make([]float32, points.dimension)
	slices.SortStableFunc(referenceRows, func(a, b int) int {
		return cmp.Compare(computeSquaredDistance(points.at(a), origin, math.MaxFloat32),
			computeSquaredDistance(points.at(b), origin, math.MaxFloat32))
	})
	references, referenceGroups := points.selectPoints(referenceRows), crossfit.SelectRows(groups, referenceRows)
	d.References = references.values

	distances := make([]float64, len(calibrationRows))
	for i, row := range calibrationRows {
		_, squared := references.findNearest(points.at(row), groups[row], referenceGroups)
		distances[i] = math.Sqrt(float64(squared))
	}
	slices.Sort(distances)
	rank := min(int(math.Ceil(float64(len(distances)+1)*(1-neighborFalseAlarmRate))), len(distances))
	// With too few groups for that quantile, the largest distance is extrapolated as a power law.
	const tailExponent = 0.15
	extrapolation := math.Pow(max(1/(neighborFalseAlarmRate*float64(countGroups(groups))), 1), tailExponent)
	d.MaxNeighborDistance = max(extrapolation*distances[rank-1], minDistance)
}

func (d *Detector) hasNeighbor(point []float32) bool {
	limit := float32(d.MaxNeighborDistance * d.MaxNeighborDistance)
	for reference := range slices.Chunk(d.References, len(point)) {
		if computeSquaredDistance(point, reference, limit) <= limit {
			return true
		}
	}
	return false
}

// checkSizes checks a decoded Detector against the pipeline's number of summary features.
func (d *Detector) checkSizes(featureCount int) error {
	count := len(d.Extents)
	if count > featureCount || len(d.Whitening) > 0 && len(d.Whitening) != count*(count+1)/2 ||
		len(d.References) > 0 && (count == 0 || len(d.References)%count != 0) {
		return fmt.Errorf("the detector has %d extents, %d whitening values and %d reference values for %d features",
			count, len(d.Whitening), len(d.References), featureCount)
	}
	return nil
}

// FindOutside returns, for each row, why it lies outside the training distribution, or "" if it does not.
func (p *Pipeline) FindOutside(in *Inputs) []string {
	reasons := make([]string, in.Len())
	flagRows := func(format, column string, isOutside func(row int) bool) {
		reason := fmt.Sprintf(format, column)
		for row := range reasons {
			if reasons[row] == "" && isOutside(row) {
				reasons[row] = reason
			}
		}
	}
	if in.times != nil {
		flagRows("column %q is after the last time in training", p.Order.Name,
			func(row int) bool { return in.times[row] > p.Order.Last })
	}
	for j, c := range p.Categories {
		flagRows("column %q has a new category", c.Name, func(row int) bool { return in.levels[j][row] == unseenLevel })
	}
	for j, n := range p.Numbers {
		if n.MissingCount == 0 {
			flagRows("column %q is missing, as in no training row", n.Name,
				func(row int) bool { return math.IsNaN(in.numbers[j][row]) })
		}
	}
	var features []float64
	point := make([]float32, len(p.Detector.Extents))
	for row, reason := range reasons {
		if reason == "" && len(point) > 0 {
			features = p.appendSummaryFeatures(features[:0], in, row)
			reasons[row] = p.testFeatures(features[:len(point)], point)
		}
	}
	return reasons
}

// testFeatures returns why a row's summary features are outside the training distribution, or "".
// It overwrites features and point, which have one value for each extent.
func (p *Pipeline) testFeatures(features []float64, point []float32) string {
	d := &p.Detector
	for j, v := range features {
		e := &d.Extents[j]
		switch isBeyond := v < e.Low || v > e.High; {
		case j >= len(p.Numbers) && (isBeyond || e.isInGap(v)):
			return fmt.Sprintf("the image in column %q is unlike the training images", e.Column)
		case isBeyond:
			return fmt.Sprintf("column %q is beyond its training range", e.Column)
		case e.isInGap(v):
			return fmt.Sprintf("column %q is in a gap between its training values", e.Column)
		}
		features[j] = e.Scaler.scale(v)
		point[j] = float32(features[j])
	}
	if len(d.Whitening) > 0 && d.computeMahalanobis(features) > d.MaxMahalanobis {
		return "its values never occur together"
	}
	if len(d.References) > 0 && !d.hasNeighbor(point) {
		return "it is far from every training row"
	}
	return ""
}
