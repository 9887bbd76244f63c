package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
)

// Images that vary in only a few ways, such as centred galaxies, are described by a few principal
// components. A dense network on those is both far cheaper than convolutions and closer to the
// best possible, because the pixels' noise is averaged away before the network can overfit it.
const (
	maxComponents       = 32
	maxProjectedValues  = 4096 // In one image; the covariance has the square of this.
	rowsPerComponent    = 20
	minResidualVariance = 1e-4
	// A component is retained if its variance exceeds these multiples of the noise edge and of the first variance.
	noiseEdgeMargin, minRelativeVariance = 1.25, 1e-4
	// minExplainedVariance is the fraction of each label's variance that a linear fit to the components must
	// explain. Below it, the label may depend on structure that only convolutions find.
	minExplainedVariance = 0.9
)

// MaxSmallImageValues is the size up to which an image can be a dense network's input as it is.
const MaxSmallImageValues = 4 * maxComponents

// Projection turns a standardised image into a short row: its principal components, and the root
// mean square of the residual, from which a network can tell how noisy the image is.
type Projection struct {
	// Shape is that of an image.
	Shape []int `json:"shape"`
	// Basis holds the mean image, then each component as an image of length 1.
	Basis []float32 `json:"-"`
	// Columns standardises the row.
	Columns []Standard `json:"columns"`
}

// Apply returns the set with each image replaced by its row.
func (p *Projection) Apply(set data.Set) data.Set {
	width, columns := set.Width(), len(p.Basis)/set.Width()
	rows := make([]float32, 0, set.Len()*columns)
	centred := blas32.Vector{N: width, Inc: 1, Data: make([]float32, width)}
	for image := range slices.Chunk(set.X, width) {
		residualVariance := 0.0
		for i, v := range image {
			centred.Data[i] = v - p.Basis[i]
			residualVariance += float64(centred.Data[i]) * float64(centred.Data[i])
		}
		for component := range slices.Chunk(p.Basis[width:], width) {
			coefficient := blas32.Dot(centred, blas32.Vector{N: width, Inc: 1, Data: component})
			rows, residualVariance = append(rows, coefficient), residualVariance-float64(coefficient)*float64(coefficient)
		}
		// The floor hides rounding, where the residual is zero.
		rows = append(rows, float32(math.Sqrt(max(residualVariance/float64(width), minResidualVariance))))
	}
	if p.Columns != nil {
		rows = standardise(rows, p.Columns, 1)
	}
	return data.Set{Shape: []int{columns}, X: rows, Y: set.Y}
}

// IsValid reports whether p's sizes are consistent, as they may not be in a file.
func (p *Projection) IsValid() bool {
	return len(p.Shape) == 3 && slices.Min(p.Shape) > 0 && slices.Max(p.Shape) <= maxProjectedValues &&
		len(p.Columns) > 0 && len(p.Basis) == len(p.Columns)*data.Set{Shape: p.Shape}.Width()
}

// newProjection returns the projection that a plan with UsePCA applies to standardised images. It is nil if they are
// small enough to need none, or if the components do not explain the labels.
func newProjection(b *backend.Backend, set data.Set, symmetries [][]int32, random *rand.Rand) (*Projection, error) {
	if set.Width() <= MaxSmallImageValues {
		return nil, nil
	}
	p, explainsLabels, err := FitProjection(b, set, symmetries, random)
	if !explainsLabels {
		return nil, err
	}
	return p, nil
}

// FitProjection returns the projection for a set of standardised images, and whether a linear fit to its rows explains
// 90% of each label's variance. The projection is nil for images of over 4,096 values, or if every component is noise.
func FitProjection(
	b *backend.Backend, set data.Set, symmetries [][]int32, random *rand.Rand,
) (p *Projection, explainsLabels bool, err error) {
	width := set.Width()
	if len(set.Shape) != 3 || width > maxProjectedValues || set.Len() < rowsPerComponent {
		return nil, false, nil
	}
	multiply, err := newProgram(b, func(in []*Node) []*Node {
		return []*Node{Einsum("ki,kj->ij", in[0], in[len(in)-1])}
	})
	if err != nil {
		return nil, false, err
	}
	defer multiply.close()
	mean, covariance, err := computeMoments(multiply, set, symmetries)
	if err != nil {
		return nil, false, err
	}
	variances, components, err := leadingEigenvectors(multiply, covariance, width, random)
	if err != nil {
		return nil, false, err
	}

	// noiseEdge is the largest eigenvalue that noise alone produces (Marchenko and Pastur 1967).
	residualVariance := 0.0
	for i := range width {
		residualVariance += float64(covariance[i*width+i])
	}
	residualVariance -= floats.Sum(variances)
	aspectRatio := float64(width) / float64(set.Len()*max(len(symmetries), 1))
	noiseEdge := residualVariance / float64(width-len(variances)) * math.Pow(1+math.Sqrt(aspectRatio), 2)
	if width <= MaxSmallImageValues { // Too few eigenvalues remain to measure the noise.
		noiseEdge = 0
	}
	minVariance := max(noiseEdgeMargin*noiseEdge, minRelativeVariance*variances[0])
	componentCount := 0
	maxCount := min(maxComponents, set.Len()/rowsPerComponent, width)
	for componentCount < maxCount && variances[componentCount] > minVariance {
		componentCount++
	}
	if componentCount == 0 {
		return nil, false, nil
	}
	p = &Projection{Shape: set.Shape, Basis: slices.Concat(mean, components[:componentCount*width])}
	projected := p.Apply(set)
	p.Columns = measureStandards(projected.X, componentCount+1, 1)
	return p, isLinearFitSufficient(projected), nil
}

// computeMoments returns the mean and covariance of the inputs under all the symmetries.
func computeMoments(multiply program, set data.Set, symmetries [][]int32) (mean, covariance []float32, err error) {
	const rowsPerCall = 500
	width := set.Width()
	products := make([]float32, width*width)
	for rows := range slices.Chunk(set.X, rowsPerCall*width) {
		part, err := multiply.callForValues(newDonatedTensor(rows, len(rows)/width, width))
		if err != nil {
			return nil, nil, err
		}
		for i, v := range part {
			products[i] += v
		}
	}
	if len(symmetries) == 0 {
		symmetries = [][]int32{identityPermutation(width)}
	}
	mean, covariance = make([]float32, width), make([]float32, width*width)
	pixels, weight := measureStandards(set.X, width, 1), 1/float32(len(symmetries))
	for _, permutation := range symmetries {
		for i, from := range permutation {
			mean[i] += weight * float32(pixels[from].Mean)
			for j, other := range permutation {
				covariance[i*width+j] += weight * products[int(from)*width+int(other)] / float32(set.Len())
			}
		}
	}
	for i := range covariance {
		covariance[i] -= mean[i/width] * mean[i%width]
	}
	return mean, covariance, nil
}

// leadingEigenvectors returns a symmetric matrix's largest eigenvalues in descending order, and their
// vectors one after the other, by subspace iteration. A full decomposition would take seconds.
func leadingEigenvectors(
	multiply program, matrix []float32, size int, random *rand.Rand,
) (values []float64, vectors []float32, err error) {
	const oversampling, iterationCount = 16, 16
	count := min(maxComponents+oversampling, size)
	onDevice, err := uploadPersistentTensor(multiply.backend, matrix, size)
	if err != nil {
		return nil, nil, err
	}
	defer freeTensors(onDevice)
	flat := make([]float32, size*count)
	for i := range flat {
		flat[i] = float32(random.NormFloat64())
	}
	var svd mat.SVD
	block := mat.NewDense(size, count, nil)
	for range iterationCount {
		if flat, err = multiply.callForValues(onDevice, newDonatedTensor(flat, size, count)); err != nil {
			return nil, nil, err
		}
		for i, v := range flat {
			block.Set(i/count, i%count, float64(v))
		}
		if !svd.Factorize(block, mat.SVDThinU) {
			return nil, nil, errors.New("the images' principal components do not converge: turn off the plan's UsePCA")
		}
		svd.UTo(block)
		for i := range flat {
			flat[i] = float32(block.At(i/count, i%count))
		}
	}
	for j := range count {
		for i := range size {
			vectors = append(vectors, flat[i*count+j])
		}
	}
	return svd.Values(nil), vectors, nil
}

// isLinearFitSufficient reports whether least squares on the set's inputs reaches minExplainedVariance for each target.
func isLinearFitSufficient(set data.Set) bool {
	design := mat.NewDense(set.Len(), set.Width()+1, nil)
	for i := range set.Len() {
		for j, v := range append([]float32{1}, set.Input(i)...) {
			design.Set(i, j, float64(v))
		}
	}
	var svd mat.SVD // Unlike QR, it copes with a constant column.
	if !svd.Factorize(design, mat.SVDThin) {
		return false
	}
	for target := range set.Targets() {
		y := set.Labels(target)
		var weights, fitted mat.VecDense
		svd.SolveVecTo(&weights, mat.NewVecDense(len(y), y), svd.Rank(1e-9))
		fitted.MulVec(design, &weights)
		if !(stat.RSquaredFrom(fitted.RawVector().Data, y, nil) >= minExplainedVariance) {
			return false
		}
	}
	return true
}

func identityPermutation(size int) []int32 {
	permutation := make([]int32, size)
	for i := range permutation {
		permutation[i] = int32(i)
	}
	return permutation
}
