package widgets

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

// fitStarModel fits two targets to a number, its error bar and a category.
func fitStarModel(t testing.TB, epochCount int) *model.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	var mass, massError, luminosity, radius []float64
	var kinds []string
	for i := range 300 {
		mass = append(mass, 1+rng.Float64())
		massError = append(massError, 0.02*rng.Float64())
		kinds = append(kinds, []string{"dwarf", "dwarf", "giant"}[i%3])
		luminosity = append(luminosity, math.Pow(mass[i], 3.5)+0.1*rng.NormFloat64())
		radius = append(radius, mass[i]+0.1*rng.NormFloat64())
	}
	rows, err := table.New(table.NewFloatColumn("mass", mass), table.NewFloatColumn("mass_error", massError),
		table.NewTextColumn("kind", kinds), table.NewFloatColumn("luminosity", luminosity),
		table.NewFloatColumn("radius", radius))
	require.NoError(t, err)
	m, err := model.Fit(t.Context(), rows, model.Options{
		Targets: []string{"luminosity", "radius"}, Errors: map[string]string{"mass": "mass_error"}, Epochs: epochCount,
	})
	require.NoError(t, err)
	return m
}

func TestModelExplorer(t *testing.T) {
	m := fitStarModel(t, 3)

	t.Run("VariesEachInput", func(t *testing.T) {
		newRecordingDisplay(t)
		explorer := openLiveExplorer(t, func() { ModelExplorer(m) })
		assert.Equal(t, []string{"mass", "kind", "mass_error"}, explorer.request.Controls[0].Options)
		assert.Regexp(t, "luminosity against mass.*90% interval.*σ_ep", explorer.request.Frame.Image.AltText)
		assert.Contains(t, string(explorer.setControls(1, 1, 0, 0, 0).Image.Data), "giant")
		assert.Contains(t, explorer.setControls(2, 1, 0, 0, 0).Image.AltText, "radius against mass_error")
		assert.NotEqual(t, explorer.setControls(0, 0, 0, 0, 0).Image.Data, explorer.setControls(0, 0, 0, 1, 0).Image.Data,
			"a fixed input must change the prediction")
	})

	t.Run("RejectsInvalidArguments", func(t *testing.T) {
		recorder := newRecordingDisplay(t)
		ModelExplorer(m, "mas")
		assert.ErrorContains(t, recorder.err, `no input "mas": use one of mass, kind`)
		ModelExplorer((*model.Model)(nil))
		assert.ErrorContains(t, recorder.err, "the model is nil")
	})

	t.Run("ShowGivesSummary", func(t *testing.T) {
		recorder := newRecordingDisplay(t)
		Show(m)
		assert.Regexp(t, `(?s)^300 rows.*Held-out scores.*luminosity`, recorder.joinText())
	})
}

func BenchmarkModelExplorerRedraw(b *testing.B) {
	newRecordingDisplay(b)
	m := fitStarModel(b, 50)
	explorer := openLiveExplorer(b, func() { ModelExplorer(m) })
	for i := 0; b.Loop(); i++ {
		explorer.setControls(0, 0, i%2, 0, 0)
	}
}
