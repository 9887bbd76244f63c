package predict

import (
	"math"
	"sync"

	"github.com/deepuq/deepuq/uqlib/score"
)

const (
	// normalTableLimit is the |z| beyond which Φ(z) counts as 0 or 1.
	normalTableLimit = 9
	// normalTableDensity is the number of knots for each unit of z.
	normalTableDensity = 64
	normalTableLength  = 2*normalTableLimit*normalTableDensity + 1

	logSqrt2Pi = 0.91893853320467274178
)

// normalTable holds Φ and φ at evenly spaced knots. A mixture's quantile needs hundreds of evaluations of both, and
// a Taylor expansion about the nearest knot is ten times faster than math.Erfc and math.Exp.
type normalTable [normalTableLength]struct{ cdf, pdf float64 }

var getNormalTable = sync.OnceValue(func() *normalTable {
	table := new(normalTable)
	for i := range table {
		z := float64(i)/normalTableDensity - normalTableLimit
		table[i].cdf, table[i].pdf = score.NormalCDF(z), math.Exp(computeNormalLogDensity(z))
	}
	return table
})

// evaluate returns Φ(z) with an absolute error below 1e-10, and φ(z) with one below 1e-4.
func (t *normalTable) evaluate(z float64) (cdf, pdf float64) {
	if z >= normalTableLimit {
		return 1, 0
	}
	if !(z > -normalTableLimit) {
		return 0, 0
	}
	index := int(z*normalTableDensity + (normalTableLimit*normalTableDensity + 0.5))
	knot := float64(index)*(1.0/normalTableDensity) - normalTableLimit
	entry, offset := &t[index], z-knot
	series := 1 + offset*(offset*(knot*knot-1)*(1.0/6)-0.5*knot)
	return entry.cdf + entry.pdf*offset*series, entry.pdf * (1 - knot*offset)
}

func computeNormalLogDensity(z float64) float64 { return -z*z/2 - logSqrt2Pi }
