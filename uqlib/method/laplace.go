package method

import (
	"cmp"
	"errors"

	. "github.com/gomlx/gomlx/core/graph"
)

const laplaceName = "lla"

// LinearisedLaplace adds the linearised Laplace approximation (MacKay 1992; Immer et al. 2021) to another method. It
// trains as that method does. A Gaussian process with the trained network's tangent kernel then estimates the error of
// the mean, which is added to the epistemic variance, and the noise, to which the aleatoric variance is scaled.
type LinearisedLaplace struct {
	// Base defaults to [DeepEnsemble].
	Base Method
}

func (l LinearisedLaplace) base() Method {
	if l.Base == nil {
		return DeepEnsemble{}
	}
	return l.Base
}

// Describe implements [Method].
func (l LinearisedLaplace) Describe() Description {
	d := l.base().Describe()
	d.Title = cmp.Or(d.Title, d.Name) + " + Laplace"
	d.Name += "-" + laplaceName
	if l.Base == nil {
		d.Name, d.Title = laplaceName, "DE + Laplace"
	}
	d.UsesLaplace = true
	return d
}

// Check validates the base method.
func (l LinearisedLaplace) Check() error {
	if l.base().Describe().UsesLaplace {
		return errors.New("the base method already has the Laplace term")
	}
	return validateMethod(l.base())
}

// Loss implements [Method].
func (l LinearisedLaplace) Loss(h Head, y *Node) *Node { return l.base().Loss(h, y) }

// Estimate implements [Method]. The Laplace term replaces the base method's own epistemic variance.
func (l LinearisedLaplace) Estimate(h Head) Estimate {
	estimate := l.base().Estimate(h)
	estimate.EpistemicVariance, estimate.TotalVariance = nil, nil
	estimate.Convention = "σ_al is the noise, and the epistemic σ estimates the error of the mean"
	return estimate
}
