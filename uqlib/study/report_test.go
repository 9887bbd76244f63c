package study_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

func TestReportOverSeedsAlsoShowsTheFirstSeedAlone(t *testing.T) {
	cells := slices.DeleteFunc(study.TenSeedCells(), func(c study.Cell) bool {
		return c.Name().Design() != "0D, output" || c.Sigma != 0.1
	})
	directory := t.TempDir()
	warnings, err := study.WriteReport(t.Context(), directory, trainCells(t, cells...), study.View{PoolSeeds: true})
	require.NoError(t, err)
	assert.Empty(t, warnings)
	files := readStoreFiles(t, directory)
	assert.Len(t, files, 26)
	assert.Equal(t, 1+1+10, strings.Count(files["results.csv"], "\n"))
	assert.Equal(t, 1, strings.Count(files["table2.md"], "| DER"))
	assert.Regexp(t, `\| DE +\| 0D, output +\| +0.1 \| +5 \|`, files["table2_seeds.md"])
	assert.Regexp(t, `\| DER +\| 0D, output +\| +0.1 \| +10 \|`, files["table2_seeds.md"])
	assert.Contains(t, files["figure2_seeds.svg"], "10 seeds pooled")
	assert.NotContains(t, files["figure2.svg"], "seeds pooled")
}
