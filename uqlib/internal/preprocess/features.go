package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Summary features locate a row for the detector and for the search for replicates. In order, they are:
//
//   - each number, NaN where it is no measurement;
//   - the mean and standard deviation of each image channel;
//   - for each image column, the features of appendShapeFeatures.
//
// The detector of a version 1 model uses only the first two kinds.
const (
	patternGridSize   = 3
	shapeFeatureCount = 6 + patternGridSize*patternGridSize
)

// listFeatureColumns returns the name of each summary feature's column.
func (p *Pipeline) listFeatureColumns() (names []string) {
	for _, n := range p.Numbers {
		names = append(names, n.Name)
	}
	for _, m := range p.Images {
		names = append(names, slices.Repeat([]string{m.Name}, 2*m.Shape[0])...)
	}
	for _, m := range p.Images {
		names = append(names, slices.Repeat([]string{m.Name}, shapeFeatureCount)...)
	}
	return names
}

// appendSummaryFeatures appends the summary features of one row.
func (p *Pipeline) appendSummaryFeatures(features []float64, in *Inputs, row int) []float64 {
	for j := range p.Numbers {
		v := in.numbers[j][row]
		if !p.Numbers[j].isMeasurement(v) {
			v = math.NaN()
		}
		features = append(features, v)
	}
	var shapeFeatures []float64
	for j, m := range p.Images {
		height, width := m.encodedSize()
		plane := make([]float64, height*width)
		channelSum := make([]float64, len(plane))
		for channel := range m.Shape[0] {
			for k, v := range in.pixels[j][(row*m.Shape[0]+channel)*len(plane):][:len(plane)] {
				plane[k] = float64(v)
			}
			mean, sd := stat.PopMeanStdDev(plane, nil)
			features = append(features, mean, sd)
			floats.Add(channelSum, plane)
		}
		shapeFeatures = appendShapeFeatures(shapeFeatures, channelSum, height, width)
	}
	return append(features, shapeFeatures...)
}

// appendShapeFeatures appends shapeFeatureCount values that describe an image: its pixel noise, the fraction of its
// contrast that survives a blur, and the blurred image's radius, centroid (y and x), asymmetry and coarse pattern.
// The last three shrink to 0 for pure noise, where they would be arbitrary. It overwrites plane.
func appendShapeFeatures(features, plane []float64, height, width int) []float64 {
	const (
		minEnergy = 1e-12
		// halfWeightPeak is the blurred image's peak, in σ of its noise, at which features shrink by half.
		halfWeightPeak = 6
	)
	noise := estimatePixelNoise(plane, height, width)
	floats.AddConst(-stat.Mean(plane, nil), plane)
	unblurredEnergy := floats.Dot(plane, plane) + minEnergy
	plane = blurAndTranspose(blurAndTranspose(plane, height, width), width, height)
	energy := floats.Dot(plane, plane) + minEnergy
	blurredNoise := noise / math.Sqrt(float64((2*computeBlurRadius(height)+1)*(2*computeBlurRadius(width)+1)))
	peak := floats.Norm(plane, math.Inf(1)) + minEnergy
	significance := 1 / (1 + math.Pow(halfWeightPeak*blurredNoise/peak, 4))

	var asymmetry, mass, firstMomentY, firstMomentX, secondMoment float64
	var pattern [patternGridSize * patternGridSize]float64
	for y := range height {
		offsetY := (float64(y)+0.5)/float64(height) - 0.5
		patternRow := pattern[y*patternGridSize/height*patternGridSize:]
		for x, v := range plane[y*width:][:width] {
			offsetX := (float64(x)+0.5)/float64(width) - 0.5
			asymmetry += v * (v - plane[len(plane)-1-y*width-x])
			patternRow[x*patternGridSize/width] += v
			weight := v * v * v * v
			mass += weight
			firstMomentY += weight * offsetY
			firstMomentX += weight * offsetX
			secondMoment += weight * (offsetY*offsetY + offsetX*offsetX)
		}
	}
	mass += minEnergy * minEnergy
	features = append(features, noise, math.Sqrt(energy/unblurredEnergy), math.Sqrt(secondMoment/mass),
		significance*firstMomentY/mass, significance*firstMomentX/mass, significance*math.Sqrt(max(asymmetry, 0)/energy))
	for _, sum := range pattern {
		features = append(features, significance*sum/math.Sqrt(energy*float64(len(plane))))
	}
	return features
}

// estimatePixelNoise returns the σ of white noise from the finest diagonal Haar coefficients, which smooth structure
// does not affect. Averaging their square roots limits the influence of edges.
func estimatePixelNoise(plane []float64, height, width int) float64 {
	const gaussianMeanRoot = 0.8222 // E √|z| for a standard normal z.
	sum := 0.0
	for y := range height - 1 {
		upper, lower := plane[y*width:], plane[(y+1)*width:]
		for x := range width - 1 {
			sum += math.Sqrt(math.Abs(upper[x]-upper[x+1]-lower[x]+lower[x+1]) / 2)
		}
	}
	meanRoot := sum / float64(max((height-1)*(width-1), 1)) / gaussianMeanRoot
	return meanRoot * meanRoot
}

// computeBlurRadius returns the radius of a box filter about a sixth of size wide.
func computeBlurRadius(size int) int { return size / 12 }

// blurAndTranspose applies a box filter to each row. Pixels beyond the edges count as 0.
func blurAndTranspose(plane []float64, height, width int) []float64 {
	radius := computeBlurRadius(width)
	transposed := make([]float64, len(plane))
	cumulative := make([]float64, width+1)
	for y := range height {
		floats.CumSum(cumulative[1:], plane[y*width:][:width])
		for x := range width {
			transposed[x*height+y] = (cumulative[min(x+radius+1, width)] - cumulative[max(x-radius, 0)]) / float64(2*radius+1)
		}
	}
	return transposed
}

// computeFeatureColumns returns the summary features of all rows, one slice for each feature.
func (p *Pipeline) computeFeatureColumns(in *Inputs) [][]float64 {
	columns := make([][]float64, len(p.listFeatureColumns()))
	for j := range columns {
		columns[j] = make([]float64, in.Len())
	}
	var features []float64
	for row := range in.Len() {
		features = p.appendSummaryFeatures(features[:0], in, row)
		for j, v := range features {
			columns[j][row] = v
		}
	}
	return columns
}

// pointSet holds the scaled summary features of some rows, row after row.
type pointSet struct {
	values    []float32
	dimension int
}

// newPointSet scales each of columns, of which there must be at least one, by its scaler.
func newPointSet(columns [][]float64, scalers []Scaler) pointSet {
	points := pointSet{make([]float32, len(columns)*len(columns[0])), len(columns)}
	for j, column := range columns {
		for row, v := range column {
			points.values[row*len(columns)+j] = float32(scalers[j].scale(v))
		}
	}
	return points
}

func (s pointSet) count() int { return len(s.values) / s.dimension }

func (s pointSet) at(index int) []float32 { return s.values[index*s.dimension:][:s.dimension] }

func (s pointSet) selectPoints(indices []int) pointSet {
	selected := pointSet{make([]float32, 0, len(indices)*s.dimension), s.dimension}
	for _, index := range indices {
		selected.values = append(selected.values, s.at(index)...)
	}
	return selected
}

// findNearest returns the index of the nearest point to the given one in another group, and their squared distance.
// Two groups must differ.
func (s pointSet) findNearest(point []float32, group int, groups []int) (nearest int, distance float32) {
	distance = math.MaxFloat32
	for index, otherGroup := range groups {
		if otherGroup != group {
			if d := computeSquaredDistance(point, s.at(index), distance); d < distance {
				nearest, distance = index, d
			}
		}
	}
	return nearest, distance
}

// computeSquaredDistance returns the squared Euclidean distance, or any partial sum of it that exceeds limit.
func computeSquaredDistance(a, b []float32, limit float32) (sum float32) {
	for len(a) >= 4 && len(b) >= 4 {
		d0, d1 := a[0]-b[0], a[1]-b[1]
		d2, d3 := a[2]-b[2], a[3]-b[3]
		if sum += (d0*d0 + d1*d1) + (d2*d2 + d3*d3); sum > limit {
			return sum
		}
		a, b = a[4:], b[4:]
	}
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}
