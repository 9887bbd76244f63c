package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/network"
	"github.com/deepuq/deepuq/uqlib/predict"
)

// The Laplace term is a Gaussian process with the first member's tangent kernel. Its signal and noise variances come
// from the exact marginal likelihood of a sample of the rows. Its posterior is a Nyström approximation on all of them.
const (
	maxLikelihoodRows = 320
	maxInducingRows   = 128
	// maxPosteriorRows bounds the rows that the posterior is computed from. More rows raise their weights instead.
	maxPosteriorRows = 20_000
	// minRelativeEigenvalue drops the directions that single precision cannot resolve.
	minRelativeEigenvalue = 1e-7
	// minNoiseVariance, in scaled units, keeps a row's precision finite.
	minNoiseVariance = 1e-10
)

var errSingularKernel = errors.New("the tangent kernel cannot be factorised: use a method without the Laplace term")

// LaplaceTerm is one target's posterior under [method.LinearisedLaplace], in scaled units.
type LaplaceTerm struct {
	InducingCount int `json:"inducing_count"`
	Rank          int `json:"rank"`
	// Inducing holds the factors of the inducing rows, [factors, InducingCount].
	Inducing []float32 `json:"-"`
	// Whitening, [InducingCount, Rank], turns a row's kernel values into features whose prior is white.
	Whitening []float32 `json:"-"`
	// CovarianceFactor, [Rank, Rank], times its transpose is the posterior covariance of the features' coefficients.
	CovarianceFactor []float32 `json:"-"`
	// UnexplainedScale converts the part of the kernel's diagonal that the features omit to a posterior variance.
	UnexplainedScale float64 `json:"unexplained_scale"`
	// The marginal likelihood's noise variance is NoiseScale times the sum of a member's and NoiseFloor.
	NoiseScale float64 `json:"noise_scale"`
	NoiseFloor float64 `json:"noise_floor"`
}

// arrayFields returns the term's arrays by their stored names.
func (t *LaplaceTerm) arrayFields(target int) map[string]*[]float32 {
	return map[string]*[]float32{
		fmt.Sprint("laplace_inducing", target):   &t.Inducing,
		fmt.Sprint("laplace_whitening", target):  &t.Whitening,
		fmt.Sprint("laplace_covariance", target): &t.CovarianceFactor,
	}
}

func (e *Ensemble) restoreLaplace(arrays map[string][]float32) error {
	if e.Laplace != nil && len(e.Laplace) != e.Architecture.Targets {
		return fmt.Errorf("it has %d Laplace terms for %d targets", len(e.Laplace), e.Architecture.Targets)
	}
	for target := range e.Laplace {
		t := &e.Laplace[target]
		for name, values := range t.arrayFields(target) {
			*values = arrays[name]
		}
		if t.Rank < 1 || t.Rank > t.InducingCount || t.InducingCount > len(t.Inducing) ||
			len(t.Inducing) != t.InducingCount*countFactors(e.Architecture) ||
			len(t.Whitening) != t.InducingCount*t.Rank || len(t.CovarianceFactor) != t.Rank*t.Rank ||
			!(t.NoiseScale > 0 && min(t.NoiseFloor, t.UnexplainedScale) >= 0) {
			return fmt.Errorf("the Laplace term of target %d does not match its architecture", target+1)
		}
	}
	return nil
}

// applyTo gives members the posterior variances, which are in scaled units, and rescales their noise.
func (t LaplaceTerm) applyTo(members []predict.Member, variances []float64, labelSD float64) {
	floats.Scale(labelSD*labelSD, variances)
	for k := range members {
		m := &members[k]
		m.EpistemicVariance = variances
		floats.AddConst(t.NoiseFloor*labelSD*labelSD, m.AleatoricVariance)
		floats.Scale(t.NoiseScale, m.AleatoricVariance)
	}
}

// addLaplace sets e.Laplace from all of the job's training rows.
func (e *Ensemble) addLaplace(ctx context.Context, job Job) error {
	p, err := e.Predictor(job.Backend)
	if err != nil {
		return err
	}
	defer p.Close()
	rows := crossfit.RowIndices(job.Train.Len())
	fit, err := p.FitLaplace(ctx, job, rows) // Each row is a group of its own.
	if err == nil {
		e.Laplace, err = fit.Condition(rows)
	}
	return err
}

// LaplaceFit holds the Gaussian processes of all targets before they are conditioned on rows.
type LaplaceFit struct{ processes []gaussianProcess }

// gaussianProcess is one target's.
type gaussianProcess struct {
	// term lacks what depends on the rows that are conditioned on.
	term           LaplaceTerm
	signalVariance float64
	// rows holds the indices in the job of the sampled rows. Each has Rank features, and an unexplained variance and a
	// noise precision.
	rows                  []int
	features, unexplained []float32
	precisions            []float64
}

// FitLaplace estimates the signal and noise variances on the job that trained p's ensemble. groups holds an index for
// each row, from 0 to below the row count. The rows of a group are replicates, and together count as one.
func (p *Predictor) FitLaplace(ctx context.Context, job Job, groups []int) (*LaplaceFit, error) {
	order := p.ensemble.Plan.newRandomStream("laplace").Perm(job.Train.Len())
	fit := &LaplaceFit{}
	for target := range p.ensemble.Architecture.Targets {
		sample := rowSample{groups: groups, groupSizes: make([]int, len(groups))}
		var replicates []int
		for _, row := range order {
			if weight, _ := job.getLabelMetadata(row*p.ensemble.Architecture.Targets+target, 1); weight == 0 {
				continue
			}
			if sample.groupSizes[groups[row]]++; sample.groupSizes[groups[row]] == 1 {
				sample.rows = append(sample.rows, row)
			} else {
				replicates = append(replicates, row)
			}
		}
		if sample.groupCount = len(sample.rows); sample.groupCount == 0 {
			return nil, fmt.Errorf("target %d has no labelled row for the Laplace term", target+1)
		}
		sample.rows = append(sample.rows, replicates...)
		process, err := p.fitGaussianProcess(ctx, job, target, sample)
		if err != nil {
			return nil, err
		}
		fit.processes = append(fit.processes, process)
	}
	return fit, nil
}

// rowSample holds a target's labelled rows in random order, except that the first groupCount are one of each group.
type rowSample struct {
	rows       []int
	groupCount int
	// groups is indexed by row, and groupSizes by group.
	groups, groupSizes []int
}

func (p *Predictor) fitGaussianProcess(
	ctx context.Context, job Job, target int, sample rowSample,
) (g gaussianProcess, err error) {
	g.rows = sample.rows[:min(len(sample.rows), maxPosteriorRows)]
	set := job.Train.Rows(g.rows)
	noiseProfile, noiseFloor, err := p.measureNoiseProfile(ctx, job, target, g.rows, set)
	if err != nil {
		return g, err
	}
	set = p.ensemble.Scaling.apply(set)
	sampleSize := min(set.Len(), maxLikelihoodRows)
	factors, err := p.runTangentProgram(ctx, target, data.Set{Shape: set.Shape, X: set.X[:sampleSize*set.Width()]}, nil)
	if err != nil {
		return g, err
	}
	factorMatrix := mat.NewDense(sampleSize, countFactors(p.ensemble.Architecture), convertFloats[float64](factors[0]))
	kernel := computeKernelMatrix(factorMatrix, p.ensemble.Architecture)
	var noiseFactor float64
	independentLabels := set.Labels(target)[:min(sampleSize, sample.groupCount)]
	g.signalVariance, noiseFactor, err = estimateVariances(kernel, independentLabels, noiseProfile)
	if err != nil {
		return g, err
	}
	if g.term, err = newNystromBasis(factorMatrix, kernel); err != nil {
		return g, err
	}
	g.term.NoiseScale, g.term.NoiseFloor = noiseFactor, noiseFloor
	results, err := p.runTangentProgram(ctx, target, data.Set{Shape: set.Shape, X: set.X}, &g.term)
	if err != nil {
		return g, err
	}
	g.features, g.unexplained = results[0], results[1]
	for _, row := range g.rows {
		g.precisions = append(g.precisions, 1/float64(sample.groupSizes[sample.groups[row]]))
	}
	floats.Scale(float64(sample.groupCount)/floats.Sum(g.precisions)/noiseFactor, g.precisions)
	floats.Div(g.precisions, noiseProfile)
	return g, nil
}

// measureNoiseProfile returns each row's noise variance up to a common factor, in scaled units: the members', plus the
// label's, plus a floor. Members that overfit have variances near zero, which say nothing about the noise. The floor,
// the median variance of their means, then dominates.
func (p *Predictor) measureNoiseProfile(
	ctx context.Context, job Job, target int, rows []int, set data.Set,
) (profile []float64, floor float64, err error) {
	withoutTerm := *p
	withoutTerm.laplace = nil
	predictions, err := withoutTerm.Predict(ctx, set)
	if err != nil {
		return nil, 0, err
	}
	uncalibrated := predictions[target].Uncalibrated()
	labelSD := p.ensemble.Scaling.labelStandard(target).SD
	medianSigma := slices.Sorted(slices.Values(uncalibrated.SigmaEpistemic))[len(rows)/2] / labelSD
	floor = medianSigma*medianSigma + minNoiseVariance
	for i, row := range rows {
		_, labelVariance := job.getLabelMetadata(row*len(predictions)+target, labelSD)
		sigma := uncalibrated.SigmaAleatoric[i] / labelSD
		profile = append(profile, sigma*sigma+labelVariance+floor)
	}
	return profile, floor, nil
}

// runTangentProgram returns the factors of the scaled set's rows, or given a basis, their features.
func (p *Predictor) runTangentProgram(
	ctx context.Context, target int, set data.Set, basis *LaplaceTerm,
) ([][]float32, error) {
	batches, err := p.evaluator.uploadBatches(set)
	defer batches.free()
	if err != nil {
		return nil, err
	}
	k := p.tangentKernel
	if basis == nil {
		return k.run(ctx, k.factorProgram, target, batches)
	}
	return k.run(ctx, k.featureProgram, target, batches,
		newMatrixTensor(basis.Inducing, basis.InducingCount), newMatrixTensor(basis.Whitening, basis.Rank))
}

// computeKernelMatrix returns the tangent kernel of rows with the given factors, in double precision.
func computeKernelMatrix(factors *mat.Dense, a network.Architecture) *mat.SymDense {
	size, _ := factors.Dims()
	kernel := mat.NewSymDense(size, nil)
	offset := 0
	for _, widths := range getFactorWidths(a) {
		var products [2]mat.SymDense
		for i, width := range widths {
			products[i].SymOuterK(1, factors.Slice(0, size, offset, offset+width))
			offset += width
		}
		for i := range size {
			for j := i; j < size; j++ {
				kernel.SetSym(i, j, kernel.At(i, j)+(products[0].At(i, j)+1)*products[1].At(i, j))
			}
		}
	}
	return kernel
}

// estimateVariances fits the model y ~ N(0, signal·kernel + noise·diag(noiseProfile)) to the first len(y) rows.
//
// On few rows the marginal likelihood is nearly flat towards zero noise, so its maximum is unstable. The estimate is
// therefore the posterior mean of the noise fraction, the fraction of the degrees of freedom left to the residuals,
// under a uniform prior.
func estimateVariances(kernel *mat.SymDense, y, noiseProfile []float64) (signal, noise float64, err error) {
	const gridSize, minLogRatio, maxLogRatio = 400, -5.0, 25.0
	size := len(y)
	whitened, whitenedY := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	for i := range size {
		whitenedY.SetVec(i, y[i]/math.Sqrt(noiseProfile[i]))
		for j := i; j < size; j++ {
			whitened.SetSym(i, j, kernel.At(i, j)/math.Sqrt(noiseProfile[i]*noiseProfile[j]))
		}
	}
	eigenvalues, eigenvectors, err := decompose(whitened)
	if err != nil {
		return 0, 0, err
	}
	var coefficients mat.VecDense
	coefficients.MulVec(eigenvectors.T(), whitenedY)

	type gridPoint struct{ ratio, noise, noiseFraction float64 } // ratio is signal/noise.
	grid, logPosterior := make([]gridPoint, gridSize), make([]float64, gridSize)
	for g, logRatio := range floats.Span(make([]float64, gridSize), minLogRatio, maxLogRatio) {
		point := gridPoint{ratio: math.Exp(logRatio) / slices.Max(eigenvalues), noise: minNoiseVariance}
		var logDeterminant, priorDensity float64
		for j, eigenvalue := range eigenvalues {
			residualFraction := 1 / (1 + point.ratio*max(eigenvalue, 0))
			point.noise += coefficients.AtVec(j) * coefficients.AtVec(j) * residualFraction / float64(size)
			point.noiseFraction += residualFraction / float64(size)
			priorDensity += residualFraction * (1 - residualFraction) // The noise fraction's derivative by logRatio.
			logDeterminant -= math.Log(residualFraction)
		}
		grid[g] = point
		logPosterior[g] = math.Log(priorDensity) - (float64(size)*math.Log(point.noise)+logDeterminant)/2
	}
	logEvidence, meanFraction := floats.LogSumExp(logPosterior), 0.0
	for g, point := range grid {
		meanFraction += math.Exp(logPosterior[g]-logEvidence) * point.noiseFraction
	}
	best := grid[gridSize-1]
	if index := slices.IndexFunc(grid, func(p gridPoint) bool { return p.noiseFraction <= meanFraction }); index >= 0 {
		best = grid[index]
	}
	return best.ratio * best.noise, best.noise, nil
}

// decompose returns the eigenvalues in ascending order, and the eigenvectors as columns.
func decompose(matrix mat.Symmetric) ([]float64, *mat.Dense, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(matrix, true) || !(slices.Max(eigen.RawValues()) > 0) {
		return nil, nil, errSingularKernel
	}
	var eigenvectors mat.Dense
	eigen.VectorsTo(&eigenvectors)
	return eigen.Values(nil), &eigenvectors, nil
}

// newNystromBasis returns a term whose inducing rows are the first of those with the given factors and kernel.
func newNystromBasis(factors *mat.Dense, kernel *mat.SymDense) (t LaplaceTerm, err error) {
	rowCount, factorCount := factors.Dims()
	t.InducingCount = min(rowCount, maxInducingRows)
	t.Inducing = flattenMatrix(factors.Slice(0, t.InducingCount, 0, factorCount).T())
	eigenvalues, eigenvectors, err := decompose(kernel.SliceSym(0, t.InducingCount))
	if err != nil {
		return t, err
	}
	first, _ := slices.BinarySearch(eigenvalues, minRelativeEigenvalue*slices.Max(eigenvalues))
	t.Rank = t.InducingCount - first
	var whitening mat.Dense
	whitening.Apply(func(_, j int, value float64) float64 { return value / math.Sqrt(eigenvalues[first+j]) },
		eigenvectors.Slice(0, t.InducingCount, first, t.InducingCount))
	t.Whitening = flattenMatrix(&whitening)
	return t, nil
}

// Condition returns each target's term given the labels of some of the job's rows, such as a fold's training rows.
func (f *LaplaceFit) Condition(rows []int) (terms []LaplaceTerm, err error) {
	isObserved := make(map[int]bool, len(rows))
	for _, row := range rows {
		isObserved[row] = true
	}
	terms = make([]LaplaceTerm, len(f.processes))
	for target, process := range f.processes {
		if terms[target], err = process.condition(isObserved); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func (g gaussianProcess) condition(isObserved map[int]bool) (LaplaceTerm, error) {
	t := g.term
	design := mat.NewDense(t.Rank, len(g.rows), nil)
	unexplainedInformation := 0.0
	for i, row := range g.rows {
		if !isObserved[row] {
			continue
		}
		scale := math.Sqrt(g.precisions[i])
		for j, feature := range g.features[i*t.Rank:][:t.Rank] {
			design.Set(j, i, scale*float64(feature))
		}
		unexplainedInformation += g.precisions[i] * float64(g.unexplained[i])
	}
	var precision mat.SymDense
	precision.SymOuterK(1, design)
	for j := range t.Rank {
		precision.SetSym(j, j, precision.At(j, j)+1/g.signalVariance)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&precision) {
		return t, errSingularKernel
	}
	var factor mat.TriDense
	_ = factor.InverseTri(cholesky.RawU()) // The error only warns of a high condition number.
	t.CovarianceFactor = flattenMatrix(&factor)
	// The rest of the spectrum is approximated by as many equal eigenvalues again as there are inducing rows.
	t.UnexplainedScale = 1 / (1/g.signalVariance + unexplainedInformation/float64(t.InducingCount))
	return t, nil
}

func flattenMatrix(m mat.Matrix) []float32 {
	return convertFloats[float32](mat.DenseCopyOf(m).RawMatrix().Data)
}

func convertFloats[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
