package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/table"
)

func TestScoreByColumn(t *testing.T) {
	path := writeTestFile(t, "in.csv", `y,mean,sigma_total,x,kind,day
0,1,1,1,b,2024-01-01
,9,1,2,a,2024-01-02
0,1,1,3,b,2024-01-03
0,3,1,4,a,2024-01-04
0,3,1,5,,2024-01-05
`)
	for by, expected := range map[string][]string{
		"x":    {"1 to 3: 1", "4 to 5: 3"},
		"mean": {"1: 1", "3: 3"},
		"kind": {"a: 3", "b: 1", "(missing): 3"},
		"day":  {"2024-01-01 to 2024-01-03: 1", "2024-01-04 to 2024-01-05: 3"},
	} {
		result, _ := runScore(t, path, "--target=y", "--bins=2", "--by", by)
		var actual []string
		for _, bin := range result.Bins {
			actual = append(actual, fmt.Sprint(bin.Label, ": ", bin.RMSE))
		}
		assert.Equal(t, by, result.By)
		assert.Equal(t, expected, actual)
	}
}

func TestBinColumnTakesItsKindFromTheFirstChunkWithAValue(t *testing.T) {
	var by binColumn
	for _, field := range []string{"", "a", "1"} {
		chunk, err := table.New(table.NewTextColumn("kind", []string{field}))
		require.NoError(t, err)
		require.NoError(t, by.appendChunk(chunk, "kind"))
	}
	assert.Equal(t, []string{"", "a", "1"}, by.labels)
}
