package method

import (
	"cmp"
	"fmt"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
)

// Evidential is Deep Evidential Regression (Amini et al. 2020; Meinert et al. 2023). A network
// predicts a normal-inverse-gamma prior (γ, ν, α, β), under which the label has a Student-t
// distribution with 2α degrees of freedom and the width w = √(β(1 + ν)/(αν)). The loss is
//
//	−ln St(y) + λ·|(y − γ)/w|·(2ν + α).
//
// Under the paper's recipe σ_al is w, and the epistemic measure is 1/√ν, which has no unit.
// Otherwise σ_al is the distribution's standard deviation, w·√(α/(α − 1)), with α kept above 2
// so that it stays near w, and the epistemic σ is the standard deviation of the members' means.
type Evidential struct {
	// Lambda weighs the penalty on evidence for wrong answers. It defaults to the paper's 0.01
	// under its recipe, and otherwise to 0.001, since the penalty inflates σ. See [NoPenalty].
	Lambda float64
}

// NoPenalty is the Lambda that turns the penalty off, since zero means the default.
const NoPenalty = math.SmallestNonzeroFloat64

const paperLambda = 0.01

// Describe implements [Method].
func (e Evidential) Describe() Description {
	description := Description{Name: "der", Title: "Deep Evidential Regression (DER)", Outputs: 4, Members: 2}
	return description.withLambda("DER", e.Lambda)
}

// EffectiveLambda returns the λ that the loss uses under p.
func (e Evidential) EffectiveLambda(p Parametrisation) float64 {
	return cmp.Or(e.Lambda, p.DefaultLambda)
}

// Check refuses a negative or infinite λ.
func (e Evidential) Check() error {
	if !(e.Lambda >= 0 && e.Lambda <= math.MaxFloat32) {
		return fmt.Errorf("λ is %v: give a finite number that is not negative", e.Lambda)
	}
	return nil
}

// priorParameters returns ν, α, β and w².
func (Evidential) priorParameters(h Head) (nu, alpha, beta, widthSquared *Node) {
	nu = h.Positive(1)
	alpha = AddScalar(h.Positive(2), 1)
	beta = h.Variance(3)
	if h.EvidenceIsEpistemic {
		return nu, alpha, beta, Div(Mul(beta, OnePlus(nu)), Mul(alpha, nu))
	}
	// Here the last output is w itself, so the penalty's gradient on ν does not change it.
	alpha, widthSquared = OnePlus(alpha), beta
	return nu, alpha, Div(Mul(widthSquared, Mul(alpha, nu)), OnePlus(nu)), widthSquared
}

// Loss implements [Method]. With Ω = 2β(1 + ν) = 2ανw², the likelihood is the paper's, arranged
// so that no large terms cancel.
func (e Evidential) Loss(h Head, y *Node) *Node {
	nu, alpha, _, widthSquared := e.priorParameters(h)
	residual := Sub(h.Raw[0], y)
	omegaOverNu := MulScalar(Mul(alpha, widthSquared), 2)
	logNormaliser := MulScalar(Log(MulScalar(omegaOverNu, math.Pi)), 0.5)
	nll := Add(logNormaliser, Mul(AddScalar(alpha, 0.5), Log1p(Div(Square(residual), omegaOverNu))))
	penalty := Mul(Div(Abs(residual), Sqrt(widthSquared)), Add(MulScalar(nu, 2), alpha))
	return Add(MulScalar(penalty, e.EffectiveLambda(h.Parametrisation)), Add(nll, logGammaRatio(alpha)))
}

// Estimate implements [Method].
func (e Evidential) Estimate(h Head) Estimate {
	nu, alpha, beta, widthSquared := e.priorParameters(h)
	estimate := newEvidentialEstimate(h, nu, alpha, beta, widthSquared)
	if !h.EvidenceIsEpistemic {
		estimate.AleatoricVariance = Mul(widthSquared, Div(alpha, AddScalar(alpha, -1)))
		estimate.Convention = "σ_al is the Student-t's standard deviation; the epistemic σ is that of the members' means"
	}
	return estimate
}

func newEvidentialEstimate(h Head, nu, alpha, beta, widthSquared *Node) Estimate {
	estimate := Estimate{
		Mean: h.Raw[0], AleatoricVariance: widthSquared,
		Parameters: []Output{{"nu", nu, 0}, {"alpha", alpha, 0}, {"beta", beta, 2}},
	}
	if h.EvidenceIsEpistemic {
		estimate.EpistemicVariance, estimate.TotalVariance = Reciprocal(nu), widthSquared
		estimate.Convention = "the paper's: σ_al and the total are the Student-t's width w; " +
			"the epistemic measure is 1/√ν and has no unit"
	}
	return estimate
}

// logGammaRatio returns lnΓ(α) − lnΓ(α + ½) for α ≥ 1: three steps of Γ(z + 1) = zΓ(z), then the
// asymptotic series of the difference itself, since two large lnΓ would cancel in float32.
func logGammaRatio(alpha *Node) *Node {
	steps := OnePlus(MulScalar(Reciprocal(alpha), 0.5))
	for i := 1; i < 3; i++ {
		steps = Mul(steps, OnePlus(MulScalar(Reciprocal(AddScalar(alpha, i)), 0.5)))
	}
	u := Reciprocal(AddScalar(alpha, 3))
	u2 := Square(u)
	series := Mul(u, AddScalar(Mul(u2, AddScalar(MulScalar(u2, 1.0/640), -1.0/192)), 1.0/8))
	return Add(series, Log(Mul(steps, Sqrt(u))))
}
