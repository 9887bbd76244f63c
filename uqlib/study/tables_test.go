package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestTablesShowThePaperOnlyBesideItsOwnExperiments(t *testing.T) {
	paper := study.PaperSummaries()[2]
	recommended := paper
	recommended.Recipe, recommended.ValidationLoss = train.Recommended, 5
	both := []study.Summary{paper, recommended}
	assert.Equal(t, [][]string{
		{"DE, paper", "0D, output", "0.1", "0.00980", "0.0098", "-0.1724", "-0.1724"},
		{"DE, recommended", "0D, output", "0.1", "0.00980", "", "5.0000", ""},
	}, study.LossTable(both, 0.1).Rows)
	assert.Equal(t, [][]string{
		{"DE, paper", "0D, output", "0.1", "0.0961 ± 0.0103", "0.0961 ± 0.0103", "yes", "yes", "yes"},
		{"DE, recommended", "0D, output", "0.1", "0.0961 ± 0.0103", "", "yes", "", ""},
	}, study.SigmaTable(both).Rows)
	assert.Equal(t, []string{"Method", "Data, noise", "σ_y", "Mean ± std", "Calibrated"},
		study.SigmaTable(both[1:]).Header)
	assert.Contains(t, study.LossTable(both, 0.1).Title, "standardised")
	assert.NotContains(t, study.LossTable(both[:1], 0.1).Title, "standardised")
}

func TestMedianTables(t *testing.T) {
	var summaries []study.Summary
	for seed, factor := range []float64{3, 1, 0.5, 1.1} { // The median is 1.05.
		s := study.PaperSummaries()[2]
		s.Seed, s.Calibrated = uint64(seed), seed == 1
		s.ValidationMSE = 0.01 * factor
		s.ValidationLoss = -0.2 * factor
		s.SigmaMean = 0.2 * factor
		summaries = append(summaries, s)
	}
	medians := study.Medians(summaries)
	assert.Equal(t, [][]string{{
		"DE", "0D, output", "0.1", "4", "0.01050", "0.00500 to 0.03000", "0.0098", "-0.2100", "-0.600 to -0.100", "-0.1724",
	}}, study.MedianLossTable(medians, 0.1).Rows)
	assert.Equal(t, [][]string{{
		"DE", "0D, output", "0.1", "0.2100", "0.1000 to 0.6000", "0.0961", "1 of 4", "yes",
		"mean σ_al 0.21 is outside [0.08169, 0.1105]",
	}}, study.MedianSigmaTable(medians).Rows)
}
