package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/train"
)

// version1Content is the JSON of a file in format 1.
type version1Content struct {
	Summary struct {
		Summary
		Folds []struct{ Training, Validation, Calibration int } `json:"folds"`
	} `json:"summary"`
	Inputs  json.RawMessage `json:"inputs"`
	Domain  json.RawMessage `json:"domain"`
	Targets []struct {
		Name string `json:"name"`
		train.Standard
		foldPooling
		Calibration predict.Calibration `json:"calibration"`
	} `json:"targets"`
	Networks *train.Ensemble `json:"networks"`
}

func isVersion1(file []byte) bool { return bytes.HasPrefix(file, []byte("deepuq model 1\n")) }

// decodeVersion1 migrates a file in format 1. The model keeps its means, σ and intervals.
func decodeVersion1(file []byte) (c content, arrays fileformat.Arrays, err error) {
	var old version1Content
	if arrays, err = format.Decode(file, &old); err != nil {
		return c, nil, err
	}
	c = content{Summary: old.Summary.Summary, Networks: old.Networks}
	for _, fold := range old.Summary.Folds {
		c.Summary.Folds = append(c.Summary.Folds, FoldSize{Training: fold.Training, HeldOut: fold.Calibration})
		for j := range c.Summary.HeldOut {
			c.Summary.HeldOut[j].RowCount += fold.Calibration
		}
	}
	if old.Networks != nil {
		c.Summary.Architecture = describeNetwork(old.Networks, embedding{})
	}
	var names []string
	for _, t := range old.Targets {
		t.FoldCount = len(old.Summary.Folds)
		if t.Calibration.CQR != nil { // calibrateVersion1 applies it in the target's units.
			floats.Scale(t.SD, t.Calibration.CQR.Scores)
		}
		names = append(names, t.Name)
		c.Targets = append(c.Targets, target{
			Name: t.Name, Transform: predict.Transform{Kind: predict.Linear, Mean: t.Mean, SD: t.SD},
			Calibration: t.Calibration, Version1: &t.foldPooling,
		})
	}
	if c.Pipeline, err = preprocess.MigrateVersion1(old.Inputs, old.Domain, names); err != nil {
		return c, nil, fmt.Errorf("%w (%w)", fileformat.ErrDamaged, err)
	}
	return c, arrays, nil
}

// foldPooling combines the networks of a format 1 model, which are stored fold after fold, into one Gaussian.
type foldPooling struct {
	FoldCount int `json:"fold_count"`
	// NoiseFloor is added to each fold's aleatoric variance.
	NoiseFloor float64 `json:"noise_floor"`
	// VarianceScale multiplies the pooled variances.
	VarianceScale float64 `json:"pooling"`
}

// poolFolds averages the folds' predictions with the weights 1/σ², and returns them as a single member.
func (f foldPooling) poolFolds(p predict.Predictions) predict.Predictions {
	var folds []predict.Member
	var precisions [][]float64
	for members := range slices.Chunk(p.Members, len(p.Members)/f.FoldCount) {
		combined := predict.Combine(members)
		average := predict.MergeMembers(members, predict.AverageColumns)
		fold := predict.Member{
			Mean: combined.Mean, AleatoricVariance: combined.SigmaAleatoric, EpistemicVariance: combined.SigmaEpistemic,
			Lower: average.Lower, Upper: average.Upper,
		}
		floats.Mul(fold.AleatoricVariance, fold.AleatoricVariance)
		floats.Mul(fold.EpistemicVariance, fold.EpistemicVariance)
		precision := make([]float64, p.Len())
		for row := range precision {
			widenRow(fold, row, f.NoiseFloor, 0)
			precision[row] = 1 / (fold.AleatoricVariance[row] + fold.EpistemicVariance[row])
		}
		folds, precisions = append(folds, fold), append(precisions, precision)
	}
	meanPrecision := predict.AverageColumns(precisions)
	pooled := predict.MergeMembers(folds, func(columns [][]float64) []float64 {
		for k, column := range columns {
			floats.Mul(column, precisions[k])
		}
		mean := predict.AverageColumns(columns)
		floats.Div(mean, meanPrecision)
		return mean
	})
	for row, aleatoric := range pooled.AleatoricVariance {
		widenRow(pooled, row, (f.VarianceScale-1)*aleatoric, (f.VarianceScale-1)*pooled.EpistemicVariance[row])
	}
	return p.WithMembers([]predict.Member{pooled})
}

// widenRow adds variances to a row. The method's own quantiles move outward in proportion.
func widenRow(m predict.Member, row int, aleatoricVariance, epistemicVariance float64) {
	if m.Lower != nil {
		factor := math.Sqrt(1 + (aleatoricVariance+epistemicVariance)/(m.AleatoricVariance[row]+m.EpistemicVariance[row]))
		m.Lower[row] = m.Mean[row] + factor*(m.Lower[row]-m.Mean[row])
		m.Upper[row] = m.Mean[row] + factor*(m.Upper[row]-m.Mean[row])
	}
	m.AleatoricVariance[row] += aleatoricVariance
	m.EpistemicVariance[row] += epistemicVariance
}

// calibrateVersion1 returns the calibrated form of pooled predictions, in the target's units. It overwrites p.
func calibrateVersion1(p predict.Predictions, t target) predict.Predictions {
	m := p.Members[0]
	squaredScale := t.Calibration.Scale.Factor * t.Calibration.Scale.Factor // The known variances need no scaling.
	for row := range p.Len() {
		widenRow(m, row, p.KnownAleatoricVariance[row]/squaredScale, p.KnownEpistemicVariance[row]/squaredScale)
	}
	for _, locations := range [][]float64{m.Mean, m.Lower, m.Upper} {
		floats.Scale(t.Transform.SD, locations)
		floats.AddConst(t.Transform.Mean, locations)
	}
	floats.Scale(t.Transform.SD*t.Transform.SD, m.AleatoricVariance)
	floats.Scale(t.Transform.SD*t.Transform.SD, m.EpistemicVariance)
	return t.Calibration.Apply(p.WithMembers(p.Members))
}
