// Package method holds the ways of predicting uncertainty. Each is a loss on a network's raw
// outputs and a reading of them, written as GoMLX graphs; one trainer serves them all.
//
// Every node here has the shape [members, batch, targets], and every operation is elementwise.
package method

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// Method is a way of predicting a label and its uncertainty.
type Method interface {
	// Describe names the method and says what it needs.
	Describe() Description
	// Loss returns each example's loss, given its label y.
	Loss(h Head, y *Node) *Node
	// Estimate reads one member's prediction from its head.
	Estimate(h Head) Estimate
}

// Description is what the trainer needs to know of a method, beside its graphs.
type Description struct {
	// Name is short and lower case, as in results and on the command line.
	Name string
	// Title labels figures. It defaults to the name.
	Title string
	// Outputs is the number of raw outputs for each target. The first should be the mean.
	Outputs int
	// Members is the default number of networks, and PaperMembers that under the paper's recipe. Zero means one.
	Members, PaperMembers int
	// Dropout is the probability that a hidden unit is dropped, in training and in prediction.
	Dropout float64
	// UsesLabelVariance declares that the loss calls [Head.AddLabelVariance], and so supports labels with error bars.
	UsesLabelVariance bool
	// UsesLaplace makes the trainer fit the term of [LinearisedLaplace].
	UsesLaplace bool
}

// Estimate is one member's prediction. Only Mean and AleatoricVariance must be set.
type Estimate struct {
	Mean, AleatoricVariance *Node
	// EpistemicVariance is added to the variance of the members' means.
	EpistemicVariance *Node
	// TotalVariance defaults to the sum of the other two.
	TotalVariance *Node
	// Lower and Upper bound a central interval that should hold a fraction Level of the labels.
	Lower, Upper *Node
	Level        float64
	// Components, if set, is the mixture of Gaussians whose moments are Mean and AleatoricVariance.
	Components []Component
	// Parameters are further outputs to report.
	Parameters []Output
	// Convention says what the variances mean, where that needs saying.
	Convention string
}

// Component is one Gaussian of a mixture.
type Component struct{ Weight, Mean, Variance *Node }

// Nodes lists the estimate's outputs: the mean, the aleatoric, epistemic and total variances, the
// bounds, the components, then the parameters. Those that are not set are nil.
func (e Estimate) Nodes() []*Node {
	nodes := []*Node{e.Mean, e.AleatoricVariance, e.EpistemicVariance, e.TotalVariance, e.Lower, e.Upper}
	for _, c := range e.Components {
		nodes = append(nodes, c.Weight, c.Mean, c.Variance)
	}
	for _, p := range e.Parameters {
		nodes = append(nodes, p.Value)
	}
	return nodes
}

// Output is a named output. It has the label's unit to the given power, by which it is scaled back.
type Output struct {
	Name      string
	Value     *Node
	UnitPower int
}
