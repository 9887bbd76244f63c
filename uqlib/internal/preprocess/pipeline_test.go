package preprocess

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

// copyPipeline stores p and restores it.
func copyPipeline(t require.TestingT, p *Pipeline) *Pipeline {
	text, err := json.Marshal(p)
	require.NoError(t, err)
	var restored Pipeline
	require.NoError(t, json.Unmarshal(text, &restored))
	require.NoError(t, restored.Restore(p.Arrays()))
	return &restored
}

func TestRestoreChecksSizes(t *testing.T) {
	rows := testtable.Generate(t, "site,z,dx,x,y", 100, 1, func(random *rand.Rand, row int) []any {
		return append([]any{[]string{"a", "b"}[row%2], random.Float64(), random.Float64()}, generateLine(random, row)...)
	})
	original := prepareTable(t, rows, Options{Errors: map[string]string{"x": "dx"}}).Pipeline
	require.Equal(t, original, copyPipeline(t, original))
	for name, corrupt := range map[string]func(p *Pipeline){
		"counts":     func(p *Pipeline) { p.Categories[0].Counts = nil },
		"width":      func(p *Pipeline) { p.Categories[0].Width = 3 },
		"effects":    func(p *Pipeline) { p.Categories[0].Effects = []float32{1} },
		"missing":    func(p *Pipeline) { p.Numbers[0].MissingCount = -1 },
		"numbers":    func(p *Pipeline) { p.Numbers = nil },
		"targets":    func(p *Pipeline) { p.Targets = nil },
		"image":      func(p *Pipeline) { p.Images = []Image{{Shape: []int{1, 0, 1}}} },
		"channels":   func(p *Pipeline) { p.FeaturesAsChannels = true },
		"whitening":  func(p *Pipeline) { p.Detector.Whitening = []float64{1} },
		"references": func(p *Pipeline) { p.Detector.References = []float32{1} },
	} {
		p := copyPipeline(t, original)
		corrupt(p)
		assert.Error(t, p.Restore(nil), name)
	}
}
