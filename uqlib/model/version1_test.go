package model

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

// version1Fixture was saved in format 1, and must never be regenerated. It has y = 2x, plus 1 at site b.
const version1Fixture = "testdata/version1.model"

func TestVersion1KeepsItsPredictions(t *testing.T) {
	m, err := Load(version1Fixture)
	require.NoError(t, err)
	rows := testtable.Parse(t, "x,dx,site", "1,0.1,b", "0,1,c")
	expected := []float64{2.756607, 0.402981, 0.346117, 0.359996, 0.014510, 1.992845, 3.364098, 3.954231}
	for _, m := range []*Model{m, saveAndLoad(t, m)} {
		p := mustPredict(t, m, rows)[0]
		assert.InDeltaSlice(t, expected, slices.Concat(p.Mean, p.SigmaAleatoric, p.SigmaEpistemic, p.Upper), 1e-5)
	}
}

// The fixture has ten folds of tiny networks with arbitrary weights. The expected values are the first release's.
func TestVersion1KeepsQuantileIntervalsOfSeveralTargets(t *testing.T) {
	m, err := Load("testdata/version1-cqr.model")
	require.NoError(t, err)
	expected := [][]float64{
		{105.523253, 103.638601, 5.747468, 8.110159, 93.936518, 84.605435, 116.981024, 117.504931},
		{-0.036707, 1.343643, 1.693347, 1.793907, -1.493062, -0.141379, 1.129368, 2.570988},
	}
	for _, m := range []*Model{m, saveAndLoad(t, m)} {
		for j, p := range mustPredict(t, m, testtable.Parse(t, "x,dx,site", "1,0.05,b", "0,1,c")) {
			assert.InDeltaSlice(t, expected[j], slices.Concat(p.Mean, p.SigmaTotal, p.Lower, p.Upper), 1e-4)
		}
	}
}
