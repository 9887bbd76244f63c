package method

// MeanVariance is a single network that predicts a mean and a variance (Nix and Weigend 1994):
// a [DeepEnsemble] of one, which therefore has no epistemic uncertainty.
type MeanVariance struct{ DeepEnsemble }

// Describe implements [Method].
func (m MeanVariance) Describe() Description {
	description := Description{Name: "mve", Title: "Mean-variance network", Outputs: 2, UsesLabelVariance: true}
	return description.withBeta(description.Title, m.Beta)
}
