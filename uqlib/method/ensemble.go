package method

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

// DeepEnsemble trains several networks that each predict a mean and a variance, with the β-NLL loss
//
//	½(ln σ² + (y − μ)²/σ²) · stop_gradient(σ^2β).
//
// The aleatoric variance is the mean of the members' variances, and the epistemic one the
// variance of their means (Lakshminarayanan et al. 2017; Seitzer et al. 2022).
type DeepEnsemble struct {
	// Beta defaults to a constant 0.5.
	Beta Beta
}

// Describe implements [Method].
func (d DeepEnsemble) Describe() Description {
	description := Description{
		Name: "de", Title: "Deep Ensemble (DE)", Outputs: 2, Members: 5, PaperMembers: 10, UsesLabelVariance: true,
	}
	return description.withBeta("DE", d.Beta)
}

// Check refuses a β outside [0, 1].
func (d DeepEnsemble) Check() error {
	if first, last := d.Beta.endpoints(); !(min(first, last) >= 0 && max(first, last) <= 1) {
		return fmt.Errorf("%v is out of range: β runs from 0 to 1", d.Beta)
	}
	return nil
}

// Loss implements [Method].
func (d DeepEnsemble) Loss(h Head, y *Node) *Node {
	variance := h.AddLabelVariance(h.Variance(1))
	logVariance := Log(variance)
	nll := MulScalar(Add(logVariance, Div(Square(Sub(y, h.Raw[0])), variance)), 0.5)
	return Mul(nll, StopGradient(Exp(Mul(logVariance, d.Beta.valueAt(h.Progress)))))
}

// Estimate implements [Method].
func (DeepEnsemble) Estimate(h Head) Estimate {
	return Estimate{Mean: h.Raw[0], AleatoricVariance: h.Variance(1)}
}
