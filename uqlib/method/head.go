package method

import . "github.com/gomlx/gomlx/core/graph"

// Head is a network's output for a batch.
type Head struct {
	// Raw holds the outputs before any activation.
	Raw []*Node
	// Progress is the fraction of the epochs already done, in [0, 1).
	Progress *Node
	// LabelVariance is the known variance of each label's measurement error, or nil.
	LabelVariance *Node
	Parametrisation
}

// Parametrisation says how raw outputs map to the parameters of a distribution.
type Parametrisation struct {
	// SoftplusIsVariance takes softplus of a raw output as a variance. Otherwise it is σ, which reaches small
	// values in fewer steps.
	SoftplusIsVariance bool
	// EvidenceIsEpistemic makes an evidential network predict β, and reads its epistemic measure from ν. Otherwise
	// it predicts the Student-t's width, and the epistemic variance is that of the members' means.
	EvidenceIsEpistemic bool
	// DefaultLambda replaces an [Evidential.Lambda] of zero.
	DefaultLambda float64
}

var (
	// PaperParametrisation is that of the DeepUQ paper.
	PaperParametrisation = Parametrisation{SoftplusIsVariance: true, EvidenceIsEpistemic: true, DefaultLambda: paperLambda}
	// StandardParametrisation gives standard deviations in the label's unit. Its λ is smaller, as λ inflates σ.
	StandardParametrisation = Parametrisation{DefaultLambda: paperLambda / 10}
)

// positiveFloor keeps positive outputs, and the squares that their gradients divide by, above zero in float32.
const positiveFloor = 1e-10

// Positive returns softplus of raw output i.
func (h Head) Positive(i int) *Node { return AddScalar(softplus(h.Raw[i]), positiveFloor) }

// Variance returns raw output i as a variance; see [Parametrisation.SoftplusIsVariance].
func (h Head) Variance(i int) *Node {
	if h.SoftplusIsVariance {
		return h.Positive(i)
	}
	return AddScalar(Square(softplus(h.Raw[i])), positiveFloor)
}

// AddLabelVariance returns the variance of a measured label, given the predicted variance of its true value.
func (h Head) AddLabelVariance(variance *Node) *Node {
	if h.LabelVariance == nil {
		return variance
	}
	return Add(variance, h.LabelVariance)
}

// softplus is ln(1 + eˣ). The second term is zero, and carries the exact derivative.
func softplus(x *Node) *Node {
	value := Add(MaxScalar(x, 0), Log1p(Exp(Neg(Abs(x)))))
	return Add(Mul(Sub(x, StopGradient(x)), StopGradient(Sigmoid(x))), StopGradient(value))
}
