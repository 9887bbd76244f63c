package model

import (
	"context"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/train"
)

// evaluator is a model's networks, compiled for a backend. It gives uncalibrated predictions in the transformed space,
// and is safe for concurrent use.
type evaluator struct {
	*Model
	compiled *train.Predictor
	draws    []preprocess.Draw
}

func (m *Model) newEvaluator(b *backend.Backend) (evaluator, error) {
	compiled, err := m.networks.Predictor(b)
	return evaluator{Model: m, compiled: compiled, draws: m.pipeline.Draws()}, err
}

func (e evaluator) close() { e.compiled.Close() }

// runNetworks returns each target's predictions for the given rows. draw, unless nil, replaces their uncertain inputs.
func (e evaluator) runNetworks(
	ctx context.Context, in *preprocess.Inputs, rows []int, draw *preprocess.Draw,
) ([]predict.Predictions, error) {
	x := e.embedding.apply(e.pipeline.Encode(in, rows, draw), e.pipeline.Layout())
	predictions, err := e.compiled.Predict(ctx, data.Set{Shape: e.networks.InputShape(), X: x})
	for j, p := range predictions {
		if pooling := e.targets[j].Version1; pooling != nil {
			predictions[j] = pooling.poolFolds(p)
		}
	}
	return predictions, err
}

// predictUncalibrated returns each target's predictions for the given rows. Those of a row with uncertain inputs are
// averaged over the pipeline's draws, and the variance of the draws' means becomes a known variance.
func (e evaluator) predictUncalibrated(
	ctx context.Context, in *preprocess.Inputs, rows []int,
) ([]predict.Predictions, error) {
	predictions, err := e.runNetworks(ctx, in, rows, nil)
	if err != nil {
		return nil, err
	}
	for j := range predictions {
		predictions[j].KnownAleatoricVariance = make([]float64, len(rows))
		predictions[j].KnownEpistemicVariance = make([]float64, len(rows))
	}
	// order indexes the rows followed by the averages of the uncertain ones.
	order := make([]int, len(rows))
	var uncertainRows []int
	var isEpistemic []bool
	for i, row := range rows {
		order[i] = i
		if aleatoric, epistemic := e.pipeline.Uncertainty(in, row); aleatoric || epistemic {
			order[i] = len(rows) + len(uncertainRows)
			uncertainRows, isEpistemic = append(uncertainRows, row), append(isEpistemic, epistemic)
		}
	}
	if uncertainRows == nil {
		return predictions, nil
	}
	averages := make([]drawAverage, len(predictions))
	for k := range e.draws {
		drawn, err := e.runNetworks(ctx, in, uncertainRows, &e.draws[k])
		if err != nil {
			return nil, err
		}
		for j, p := range drawn {
			averages[j].add(p)
		}
	}
	for j, p := range predictions {
		predictions[j] = predict.Concatenate([]predict.Predictions{p, averages[j].finish(p, isEpistemic)}).Rows(order)
	}
	return predictions, nil
}

// drawAverage accumulates one target's predictions under the draws.
type drawAverage struct {
	// members holds the running mean of each member's outputs.
	members []predict.Member
	// means holds the ensemble's mean under each draw.
	means [][]float64
}

func (a *drawAverage) add(p predict.Predictions) {
	a.means = append(a.means, p.Mean)
	if a.members == nil {
		a.members = p.Members
		return
	}
	for k, member := range p.Members {
		a.members[k] = predict.MergeMembers([]predict.Member{a.members[k], member}, func(columns [][]float64) []float64 {
			mean, updated := columns[0], columns[1]
			result := make([]float64, len(mean))
			for i := range result {
				result[i] = mean[i] + (updated[i]-mean[i])/float64(len(a.means))
			}
			return result
		})
	}
}

// finish returns the average, as predictions of the same kind as template.
func (a *drawAverage) finish(template predict.Predictions, isEpistemic []bool) predict.Predictions {
	p := template.WithMembers(a.members)
	p.KnownAleatoricVariance, p.KnownEpistemicVariance = make([]float64, p.Len()), make([]float64, p.Len())
	for i, mean := range p.Mean {
		variance := &p.KnownAleatoricVariance[i]
		if isEpistemic[i] {
			variance = &p.KnownEpistemicVariance[i]
		}
		for _, drawn := range a.means {
			*variance += (drawn[i] - mean) * (drawn[i] - mean) / float64(len(a.means))
		}
	}
	return p
}
