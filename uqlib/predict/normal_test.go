package predict

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestNormalTableMatchesGonum(t *testing.T) {
	for z := -10.0; z < 10; z += 0.0037 {
		cdf, pdf := getNormalTable().evaluate(z)
		require.InDelta(t, distuv.UnitNormal.CDF(z), cdf, 1e-10)
		require.InDelta(t, distuv.UnitNormal.Prob(z), pdf, 1e-4)
	}
}
