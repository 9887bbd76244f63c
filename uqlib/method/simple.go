package method

import (
	"cmp"

	. "github.com/gomlx/gomlx/core/graph"
)

// SimpleEvidential is the simplified evidential regression of Meinert et al. (2023). It sets
// α = ν + 1, so that the aleatoric variance is β/ν, and minimises
//
//	ln(β/ν) + (1 + λν)·(y − γ)²/(β/ν).
type SimpleEvidential struct {
	// Lambda defaults to 0.01.
	Lambda float64
}

// Describe implements [Method].
func (s SimpleEvidential) Describe() Description {
	description := Description{Name: "sder", Title: "Simplified DER", Outputs: 3, Members: 2}
	return description.withLambda(description.Title, s.Lambda)
}

// Check refuses a negative or infinite λ.
func (s SimpleEvidential) Check() error { return Evidential(s).Check() }

// Loss implements [Method].
func (s SimpleEvidential) Loss(h Head, y *Node) *Node {
	nu := h.Positive(1)
	variance := Div(h.Variance(2), nu)
	weight := OnePlus(MulScalar(nu, cmp.Or(s.Lambda, paperLambda)))
	return Add(Log(variance), Mul(weight, Div(Square(Sub(y, h.Raw[0])), variance)))
}

// Estimate implements [Method].
func (SimpleEvidential) Estimate(h Head) Estimate {
	nu, beta := h.Positive(1), h.Variance(2)
	return newEvidentialEstimate(h, nu, OnePlus(nu), beta, Div(beta, nu))
}
