package method

import . "github.com/gomlx/gomlx/core/graph"

// Quantile is conformalised quantile regression (Romano et al. 2019). A network predicts the
// median and the 5% and 95% quantiles with the pinball loss, and held-out rows then widen or
// narrow that interval. The median stands for the mean, and σ_al is that of the Gaussian with
// the same 90% interval.
type Quantile struct{}

const (
	quantileLevel = 0.9
	// gaussianWidth is the width of that interval for a standard normal.
	gaussianWidth = 2 * 1.6448536269514722
)

// Describe implements [Method].
func (Quantile) Describe() Description {
	return Description{Name: "cqr", Title: "Conformalised quantiles (CQR)", Outputs: 3, Members: 2}
}

// Loss implements [Method].
func (q Quantile) Loss(h Head, y *Node) *Node {
	pinball := func(quantile *Node, level float64) *Node {
		above := Sub(y, quantile)
		return Add(MulScalar(above, level-0.5), MulScalar(Abs(above), 0.5))
	}
	e := q.Estimate(h)
	return Add(pinball(e.Mean, 0.5), Add(pinball(e.Lower, (1-quantileLevel)/2), pinball(e.Upper, (1+quantileLevel)/2)))
}

// Estimate implements [Method]. The quantiles are offsets from the median, so they never cross.
func (Quantile) Estimate(h Head) Estimate {
	below, above := h.Positive(1), h.Positive(2)
	return Estimate{
		Mean: h.Raw[0], AleatoricVariance: Square(DivScalar(Add(below, above), gaussianWidth)),
		Lower: Sub(h.Raw[0], below), Upper: Add(h.Raw[0], above), Level: quantileLevel,
		Convention: "the mean is the median; σ_al is that of the Gaussian with the same 90% interval",
	}
}
