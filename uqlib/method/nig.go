package method

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// NIG is one evidential prediction, for reading it in either convention.
type NIG struct{ Gamma, Nu, Alpha, Beta float64 }

// Width returns w = √(β(1 + ν)/(αν)), the paper's σ_al.
func (p NIG) Width() float64 { return math.Sqrt(p.Beta * (1 + p.Nu) / (p.Alpha * p.Nu)) }

// EpistemicMeasure returns the paper's 1/√ν, which has no unit.
func (p NIG) EpistemicMeasure() float64 { return 1 / math.Sqrt(p.Nu) }

// AminiAleatoricVariance returns the expected noise variance, β/(α − 1).
func (p NIG) AminiAleatoricVariance() float64 { return p.Beta / (p.Alpha - 1) }

// AminiEpistemicVariance returns the variance of the mean, β/(ν(α − 1)).
func (p NIG) AminiEpistemicVariance() float64 { return p.AminiAleatoricVariance() / p.Nu }

// Predictive returns the label's distribution. Its variance is the sum of Amini's two.
func (p NIG) Predictive() distuv.StudentsT {
	return distuv.StudentsT{Mu: p.Gamma, Sigma: p.Width(), Nu: 2 * p.Alpha}
}
