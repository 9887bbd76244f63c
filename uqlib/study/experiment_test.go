package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestGroupByExperimentNeitherMergesNorDrops(t *testing.T) {
	generator := rapid.Custom(func(t *rapid.T) study.Summary {
		drawVariant := func(hash string) string { return rapid.SampledFrom([]string{"", hash}).Draw(t, "variant") }
		drawCount := func() int { return rapid.IntRange(1, 2).Draw(t, "count") }
		return study.Summary{
			Method: rapid.SampledFrom([]string{"de", "der"}).Draw(t, "method"),
			Recipe: rapid.SampledFrom([]train.Recipe{train.Paper, train.Recommended}).Draw(t, "recipe"),
			SigmaY: float64(drawCount()), TrainRows: drawCount(), Members: drawCount(), Epochs: drawCount(),
			MethodVariant: drawVariant("m1"), DataVariant: drawVariant("d1"),
			Seed: uint64(drawCount()), SigmaMean: float64(drawCount()),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		summaries := rapid.SliceOfNDistinct(generator, 0, 30, rapid.ID).Draw(t, "summaries")
		var grouped []study.Summary
		for _, experiment := range study.GroupByExperiment(append(summaries, summaries...)) {
			for _, i := range experiment.Indices {
				require.Equal(t, experiment.Name, summaries[i].Name)
				require.Equal(t, summaries[experiment.Indices[0]].Settings, summaries[i].Settings)
				grouped = append(grouped, summaries[i])
			}
		}
		assert.ElementsMatch(t, summaries, grouped)
	})
}
