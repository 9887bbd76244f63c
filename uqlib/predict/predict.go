// Package predict holds the predictive distribution, its operations and its calibration. It works on plain slices with
// one value for each row, and does not import GoMLX.
//
// [Combine] pools the members of an ensemble, [Calibrate] fits a [Calibration] on held-out rows, and
// [Transform.Invert] converts to the target's units. Each stage is a [Predictions].
package predict

import (
	"math"
	"slices"
)

// Predictions is one target's predictive distribution for each row.
//
// The distribution is a mixture of the members' Gaussians if IsMixture is set, and otherwise the Gaussian with Mean
// and SigmaTotal. Those two fields alone therefore describe any other model's predictions.
type Predictions struct {
	// Every σ is a standard deviation, unless Convention says otherwise.
	Mean, SigmaAleatoric, SigmaEpistemic, SigmaTotal []float64
	// Members holds the separate predictions, before any calibration. It is nil after [Transform.Invert].
	Members []Member
	// Level is the nominal coverage of the members' Lower and Upper, or 0 if they have none.
	Level float64
	// Convention is the method's definition of its σ. It may be empty.
	Convention string
	// IsMixture selects the mixture, and with it the kind of calibration; see [Calibrate].
	IsMixture bool
	// KnownAleatoricVariance and KnownEpistemicVariance, if set, are variances that need no calibration, such as a
	// label's squared error bar. [Calibrate] allows for them and [Calibration.Apply] adds them. They need IsMixture.
	KnownAleatoricVariance, KnownEpistemicVariance []float64

	calibration *Calibration
	// mixture is the calibrated mixture, in the space where the members predict.
	mixture   *mixture
	transform *Transform
}

// Combine weights the members equally: the aleatoric variance is the mean of theirs, and the variance of their means
// is epistemic. members must not be empty.
func Combine(members []Member) Predictions {
	rowCount := len(members[0].Mean)
	p := Predictions{
		Members:        members,
		Mean:           AverageColumns(collect(members, func(m *Member) []float64 { return m.Mean })),
		SigmaAleatoric: make([]float64, rowCount),
		SigmaEpistemic: make([]float64, rowCount),
		SigmaTotal:     make([]float64, rowCount),
		IsMixture:      members[0].Components != nil,
	}
	for _, m := range members {
		for i, aleatoric := range m.AleatoricVariance {
			epistemic := valueAt(m.EpistemicVariance, i)
			deviation := m.Mean[i] - p.Mean[i]
			total := aleatoric + epistemic
			if m.TotalVariance != nil {
				total = m.TotalVariance[i]
			}
			p.SigmaAleatoric[i] += aleatoric
			p.SigmaEpistemic[i] += epistemic + deviation*deviation
			p.SigmaTotal[i] += total + deviation*deviation
		}
	}
	memberWeight := 1 / float64(len(members))
	for _, sums := range [][]float64{p.SigmaAleatoric, p.SigmaEpistemic, p.SigmaTotal} {
		for i, sum := range sums {
			sums[i] = math.Sqrt(sum * memberWeight)
		}
	}
	return p
}

// Len returns the number of rows.
func (p Predictions) Len() int { return len(p.Mean) }

// WithMembers combines other members under p's Level, Convention and IsMixture. The result is uncalibrated.
func (p Predictions) WithMembers(members []Member) Predictions {
	combined := Combine(members)
	combined.Level = p.Level
	combined.Convention = p.Convention
	combined.IsMixture = p.IsMixture
	return combined
}

// Uncalibrated returns the predictions as the networks gave them. Without Members, it returns p.
func (p Predictions) Uncalibrated() Predictions {
	if p.Members == nil {
		return p
	}
	return p.WithMembers(p.Members)
}

// PooledSigmaAleatoric returns every member's σ_al on every row, member after member, as the paper's Figure 2 draws
// them. They vary more than SigmaAleatoric, which is their root mean square.
func (p Predictions) PooledSigmaAleatoric() []float64 {
	scales := slices.Repeat([]float64{1}, p.Len())
	if p.mixture != nil {
		for i, sigma := range p.Uncalibrated().SigmaAleatoric {
			scales[i] = p.SigmaAleatoric[i] / sigma
		}
	} else if p.calibration != nil {
		scales = p.calibration.Scale.Apply(scales)
	}
	pooled := make([]float64, 0, len(p.Members)*p.Len())
	for _, m := range p.Members {
		for i, variance := range m.AleatoricVariance {
			pooled = append(pooled, scales[i]*math.Sqrt(variance))
		}
	}
	return pooled
}

// rowFields returns the address of every slice that has one value for each row.
func (p *Predictions) rowFields() []*[]float64 {
	return []*[]float64{
		&p.Mean, &p.SigmaAleatoric, &p.SigmaEpistemic, &p.SigmaTotal,
		&p.KnownAleatoricVariance, &p.KnownEpistemicVariance,
	}
}

// Rows returns a copy of the predictions for the given row indices, in the given order.
func (p Predictions) Rows(rows []int) Predictions {
	for _, field := range p.rowFields() {
		*field = selectRows(*field, rows)
	}
	p.Members = slices.Clone(p.Members)
	for k := range p.Members {
		p.Members[k] = MergeMembers(p.Members[k:k+1], func(columns [][]float64) []float64 {
			return selectRows(columns[0], rows)
		})
	}
	if p.mixture != nil {
		selected := mixture{stride: p.mixture.stride}
		for _, row := range rows {
			selected.gaussians = append(selected.gaussians, p.mixture.row(row)...)
		}
		p.mixture = &selected
	}
	return p
}

// Concatenate joins the rows of parts, which must have the same method, member count and calibration. parts must not
// be empty.
func Concatenate(parts []Predictions) Predictions {
	joined := parts[0]
	if len(parts) == 1 {
		return joined
	}
	for f, field := range joined.rowFields() {
		if *field != nil {
			*field = concatenateColumns(collect(parts, func(p *Predictions) []float64 { return *p.rowFields()[f] }))
		}
	}
	joined.Members = slices.Clone(joined.Members)
	for k := range joined.Members {
		members := collect(parts, func(p *Predictions) Member { return p.Members[k] })
		joined.Members[k] = MergeMembers(members, concatenateColumns)
	}
	if joined.mixture != nil {
		blocks := collect(parts, func(p *Predictions) []gaussian { return p.mixture.gaussians })
		joined.mixture = &mixture{stride: joined.mixture.stride, gaussians: slices.Concat(blocks...)}
	}
	return joined
}

// averageBounds returns the mean of the members' predicted quantiles.
func (p Predictions) averageBounds() (lower, upper []float64) {
	return AverageColumns(collect(p.Members, func(m *Member) []float64 { return m.Lower })),
		AverageColumns(collect(p.Members, func(m *Member) []float64 { return m.Upper }))
}
