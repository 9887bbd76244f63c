package train

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/predict"
)

// Predictor is an ensemble compiled for a backend, to predict many times. It is safe for concurrent use.
type Predictor struct {
	ensemble  *Ensemble
	evaluator *evaluator
	// networks holds the members' weights; under dropout, each member's under several fixed masks.
	networks [][]float32
	// laplace is the ensemble's Laplace terms, unless [Predictor.Select] replaced them. tangentKernel evaluates them.
	laplace       []LaplaceTerm
	tangentKernel *tangentKernel
}

// dropoutPassCount is the number of masks that a network with dropout predicts under.
const dropoutPassCount = 20

// Predictor compiles the ensemble. A nil backend means the default. Close it when done.
func (e *Ensemble) Predictor(b *backend.Backend) (*Predictor, error) {
	b, err := backend.OrDefault(b)
	if err != nil {
		return nil, err
	}
	p := &Predictor{ensemble: e, laplace: e.Laplace}
	for k, member := range e.Members {
		if e.Method.Describe().Dropout == 0 {
			p.networks = append(p.networks, member.Weights)
			continue
		}
		for mask := range slices.Chunk(e.drawDropoutMasks(k, dropoutPassCount), e.Architecture.HiddenUnits()) {
			p.networks = append(p.networks, e.Architecture.ApplyDropoutMask(member.Weights, mask))
		}
	}
	if p.evaluator, err = newEvaluator(b, e); err != nil {
		return nil, err
	}
	if e.Laplace != nil || e.Method.Describe().UsesLaplace {
		p.tangentKernel, err = newTangentKernel(b, e)
	}
	return p, err
}

// Select returns a predictor for the members with the given indices, and with the given Laplace terms, which may be
// nil. It shares p's compiled graphs, so close only p.
func (p *Predictor) Select(memberIndices []int, laplace []LaplaceTerm) *Predictor {
	selected := *p
	selected.networks, selected.laplace = nil, laplace
	passCount := len(p.networks) / len(p.ensemble.Members)
	for _, k := range memberIndices {
		selected.networks = append(selected.networks, p.networks[k*passCount:][:passCount]...)
	}
	return &selected
}

// Close frees the compiled graphs.
func (p *Predictor) Close() {
	p.evaluator.close()
	if p.tangentKernel != nil {
		p.tangentKernel.close()
	}
}

// Predict is [Predictor.Predict] for a single use. A nil backend means the default.
func (e *Ensemble) Predict(ctx context.Context, b *backend.Backend, set data.Set) ([]predict.Predictions, error) {
	p, err := e.Predictor(b)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Predict(ctx, set)
}

// Predict returns each target's predictions for the set's inputs, in their order and in the
// labels' units, and calibrated if the ensemble is.
func (p *Predictor) Predict(ctx context.Context, set data.Set) ([]predict.Predictions, error) {
	m := p.ensemble
	set.Y = nil
	if err := validateSet(set, m.InputShape(), 0); err != nil {
		return nil, err
	}
	rows, err := p.evaluator.uploadBatches(m.Scaling.apply(set))
	defer rows.free()
	if err != nil {
		return nil, err
	}
	members := make([][]predict.Member, m.Architecture.Targets)
	for target := range members {
		members[target] = make([]predict.Member, len(p.networks))
	}
	group, ctx := errgroup.WithContext(ctx)
	groupSize := p.evaluator.backend.For(m.Architecture.Input).Members
	for first := 0; first < len(p.networks); first += groupSize {
		weights := p.networks[first:min(first+groupSize, len(p.networks))]
		group.Go(func() error {
			return runWithCPUSlot(ctx, func() error {
				results, err := p.evaluator.evaluateMembers(ctx, weights, slices.Repeat([]float32{1}, len(weights)), rows)
				for target := 0; target < len(members) && err == nil; target++ {
					for k := 0; k < len(weights) && err == nil; k++ {
						members[target][first+k], err = p.unscaleMember(results, k, target)
					}
				}
				return err
			})
		})
	}
	variances := make([][]float64, len(p.laplace))
	for target, term := range p.laplace {
		group.Go(func() error {
			return runWithCPUSlot(ctx, func() (err error) {
				variances[target], err = p.tangentKernel.computeVariances(ctx, term, target, rows)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for target, term := range p.laplace {
		term.applyTo(members[target], variances[target], m.Scaling.labelStandard(target).SD)
	}
	predictions := make([]predict.Predictions, len(members))
	for target := range predictions {
		combined := predict.Combine(members[target])
		combined.Level, combined.Convention = p.evaluator.layout.Level, p.evaluator.layout.Convention
		combined.IsMixture = combined.IsMixture || p.laplace != nil
		if m.Calibration != nil {
			combined = m.Calibration[target].Apply(combined)
		}
		predictions[target] = combined
	}
	return predictions, nil
}

// unscaleMember reads one network's results for one target back into the label's units.
func (p *Predictor) unscaleMember(results [][][]float32, k, target int) (m predict.Member, err error) {
	layout := p.evaluator.layout
	unit := p.ensemble.Scaling.labelStandard(target)
	targets := p.ensemble.Architecture.Targets
	next := func(set bool, shift float64, unitPower int) []float64 {
		if !set {
			return nil
		}
		scaled, factor := results[0][k], math.Pow(unit.SD, float64(unitPower))
		results = results[1:]
		values := make([]float64, len(scaled)/targets)
		for i := range values {
			values[i] = shift + factor*float64(scaled[i*targets+target])
			if !isFinite(values[i]) && err == nil {
				err = newOverflowError(i)
			}
		}
		return values
	}
	m = predict.Member{
		Mean: next(true, unit.Mean, 1), AleatoricVariance: next(true, 0, 2),
		EpistemicVariance: next(layout.EpistemicVariance != nil, 0, 2),
		TotalVariance:     next(layout.TotalVariance != nil, 0, 2),
		Lower:             next(layout.Lower != nil, unit.Mean, 1), Upper: next(layout.Upper != nil, unit.Mean, 1),
		Parameters: map[string][]float64{},
	}
	for range layout.Components {
		m.Components = append(m.Components, predict.Component{
			Weight: next(true, 0, 0), Mean: next(true, unit.Mean, 1), Variance: next(true, 0, 2),
		})
	}
	for _, output := range layout.Parameters {
		m.Parameters[output.Name] = next(true, 0, output.UnitPower)
	}
	return m, err
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Calibrate fits the calibration to labelled rows that training never saw. A nil backend means the default.
func (e *Ensemble) Calibrate(ctx context.Context, b *backend.Backend, set data.Set) error {
	if err := validateSet(set, e.InputShape(), e.Architecture.Targets); err != nil {
		return err
	}
	predictions, err := e.Predict(ctx, b, set)
	if err != nil {
		return err
	}
	calibration := make([]predict.Calibration, len(predictions))
	for target, p := range predictions {
		if calibration[target], err = predict.Calibrate(set.Labels(target), p.Uncalibrated()); err != nil {
			return err
		}
	}
	e.Calibration = calibration
	return nil
}
