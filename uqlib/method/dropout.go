package method

import (
	"cmp"
	"fmt"
)

const defaultRate = 0.05

// Dropout is Monte Carlo dropout (Gal and Ghahramani 2016) on one mean-variance network. Hidden
// units are dropped at random in training; in prediction, the network under each of several fixed
// masks stands for a member of an ensemble.
type Dropout struct {
	DeepEnsemble
	// Rate is the probability that a unit is dropped. It defaults to 0.05.
	Rate float64
}

// Describe implements [Method].
func (d Dropout) Describe() Description {
	description := Description{
		Name: "dropout", Title: "MC dropout", Outputs: 2, Dropout: cmp.Or(d.Rate, defaultRate), UsesLabelVariance: true,
	}
	if description.Dropout != defaultRate {
		description.Name += fmt.Sprint("-rate-", d.Rate)
		description.Title += fmt.Sprint(", rate ", d.Rate)
	}
	return description.withBeta(description.Title, d.Beta)
}
