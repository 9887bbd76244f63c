package method

import (
	"cmp"
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

const defaultComponentCount, maxComponentCount = 3, 20

// momentLossWeight is the weight of the Gaussian likelihood in the loss of a [Mixture].
const momentLossWeight = 0.25

// Mixture is an ensemble of mixture density networks (Bishop 1994). Each predicts the weights, means and variances of
// several Gaussians, and so can describe skewed, heavy-tailed and multimodal noise. With m and σ² the moments of the
// whole mixture, the loss is
//
//	−(¾·ln Σ w·N(y; μ, s²) + ¼·ln N(y; m, σ²)) · stop_gradient(σ).
//
// The true distribution minimises both terms. The second keeps a network from using its components as a piecewise fit
// of the mean, and from leaving stray components that inflate σ. The last factor is that of β-NLL for β = ½.
type Mixture struct {
	// Components is the number of Gaussians. It defaults to 3.
	Components int
}

func (m Mixture) componentCount() int { return cmp.Or(m.Components, defaultComponentCount) }

// Describe implements [Method].
func (m Mixture) Describe() Description {
	d := Description{
		Name: "mixture", Title: "Mixture ensemble", Outputs: 3*m.componentCount() - 1, Members: 5, PaperMembers: 10,
		UsesLabelVariance: true,
	}
	if m.componentCount() != defaultComponentCount {
		d.Name += fmt.Sprint("-components-", m.Components)
		d.Title += fmt.Sprintf(", %d components", m.Components)
	}
	return d
}

// Check refuses a component count outside [2, 20].
func (m Mixture) Check() error {
	if count := m.componentCount(); count < 2 || count > maxComponentCount {
		return fmt.Errorf("the mixture has %d components: give 2 to %d", count, maxComponentCount)
	}
	return nil
}

// buildComponents reads the raw outputs: the first component's mean and variance, then for each other component its
// mean and its logit, both relative to the first's, and its variance.
func (m Mixture) buildComponents(h Head) (components []Component, logWeights []*Node) {
	components = []Component{{Mean: h.Raw[0], Variance: h.Variance(1)}}
	logits := []*Node{ZerosLike(h.Raw[0])}
	for first := 2; first < len(h.Raw); first += 3 {
		components = append(components, Component{Mean: Add(h.Raw[0], h.Raw[first]), Variance: h.Variance(first + 2)})
		logits = append(logits, h.Raw[first+1])
	}
	logNormaliser := logSumExp(logits)
	for c, logit := range logits {
		logWeights = append(logWeights, Sub(logit, logNormaliser))
		components[c].Weight = Exp(logWeights[c])
	}
	return components, logWeights
}

// Loss implements [Method]. Like [DeepEnsemble], it omits the constant ½·ln 2π.
func (m Mixture) Loss(h Head, y *Node) *Node {
	components, logDensities := m.buildComponents(h)
	for c, component := range components {
		variance := h.AddLabelVariance(component.Variance)
		deviance := Add(Log(variance), Div(Square(Sub(y, component.Mean)), variance))
		logDensities[c] = Add(MulScalar(deviance, -0.5), logDensities[c])
	}
	moments := summarizeComponents(components)
	variance := h.AddLabelVariance(moments.AleatoricVariance)
	gaussianNLL := MulScalar(Add(Log(variance), Div(Square(Sub(y, moments.Mean)), variance)), 0.5)
	nll := Sub(MulScalar(gaussianNLL, momentLossWeight), MulScalar(logSumExp(logDensities), 1-momentLossWeight))
	return Mul(nll, StopGradient(Sqrt(variance)))
}

// Estimate implements [Method].
func (m Mixture) Estimate(h Head) Estimate {
	components, _ := m.buildComponents(h)
	return summarizeComponents(components)
}

// summarizeComponents returns the estimate with the components and their mixture's moments.
func summarizeComponents(components []Component) Estimate {
	mean := components[0].Mean
	for _, component := range components[1:] {
		mean = Add(Mul(component.Weight, Sub(component.Mean, components[0].Mean)), mean)
	}
	variance := ZerosLike(mean)
	for _, component := range components {
		variance = Add(Mul(component.Weight, Add(Square(Sub(component.Mean, mean)), component.Variance)), variance)
	}
	return Estimate{Mean: mean, AleatoricVariance: variance, Components: components}
}

// logSumExp returns ln Σ exp(term), without overflow.
func logSumExp(terms []*Node) *Node {
	largest := terms[0]
	for _, term := range terms[1:] {
		largest = Max(largest, term)
	}
	largest = StopGradient(largest)
	sum := Exp(Sub(terms[0], largest))
	for _, term := range terms[1:] {
		sum = Add(sum, Exp(Sub(term, largest)))
	}
	return Add(Log(sum), largest)
}
