package method

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestQuantileLoss(t *testing.T) {
	// The quantiles are −1, 0 and 2. Above them all, y = 3 costs 0.05·4 + 0.5·3 + 0.95·1.
	raw := [][]float64{{0, 0}, {Raw(1), Raw(1)}, {Raw(2), Raw(2)}}
	loss, _, err := LossAt(testkit.Open(t, "go"), Quantile{}, raw, []float64{3, -0.5})
	require.NoError(t, err)
	testkit.RequireClose(t, []float64{2.65, 0.05*0.5 + 0.5*0.5 + 0.05*2.5}, loss, 1e-6, "loss")
}
