package train

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestUnscaling(t *testing.T) {
	predictAt := func(m method.Method, label Standard, head ...float64) map[string]float64 {
		job := newSmallJob(t, Paper, m, 1, 1)
		ensemble, err := job.initializeEnsemble()
		require.NoError(t, err)
		weights := ensemble.Members[0].Weights
		clear(weights)
		for i, raw := range head {
			weights[len(weights)-len(head)+i] = float32(raw)
		}
		ensemble.Scaling = Scaling{Inputs: []Standard{{0, 1}, {0, 1}}, Labels: []Standard{label}}
		predictions, err := ensemble.Predict(t.Context(), job.Backend, generateLineSet(1, 1))
		require.NoError(t, err)
		p := predictions[0].Members[0]
		values := map[string]float64{
			"mean":      p.Mean[0],
			"variance":  p.AleatoricVariance[0],
			"epistemic": predictions[0].SigmaEpistemic[0],
		}
		for name, parameter := range p.Parameters {
			values[name] = parameter[0]
		}
		return values
	}
	de := predictAt(method.DeepEnsemble{}, Standard{100, 10}, 0.5, method.Raw(4))
	testkit.RequireClose(t, []float64{105, 400}, []float64{de["mean"], de["variance"]}, 1e-6, "mean and variance")
	evidence := []float64{0, method.Raw(2), method.Raw(2), method.Raw(4)}
	der := predictAt(method.Evidential{}, Standard{100, 10}, evidence...)
	testkit.RequireClose(
		t,
		[]float64{2, 3, 400, 200},
		[]float64{der["nu"], der["alpha"], der["beta"], der["variance"]},
		1e-6,
		"ν, α, β and w²",
	)
	der = predictAt(method.Evidential{}, Standard{0, 1}, evidence...)
	testkit.RequireClose(t, []float64{1 / math.Sqrt2}, []float64{der["epistemic"]}, 1e-6, "1/√ν")
}
