package study_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
)

func TestGridAppliesMembersOnlyToEnsembles(t *testing.T) {
	grid, err := study.ParseGrid([]string{"de", "DER", "der"}, []string{"0d"}, []string{"input"}, []float64{0.1, 0.1})
	require.NoError(t, err)
	grid.Seeds, grid.Members = []uint64{8, 3}, []int{2, 5}
	describeCells := func() (descriptions []string) {
		for _, cell := range grid.Cells(study.Cell{Epochs: 7}) {
			descriptions = append(descriptions, fmt.Sprint(cell.Name().Method, " ", cell.Seed, cell.Members, cell.Epochs))
		}
		return descriptions
	}
	assert.Equal(t, []string{"de 8 2 7", "de 8 5 7", "der 8 0 7", "de 3 2 7", "de 3 5 7", "der 3 0 7"}, describeCells())
	grid.Methods, grid.Seeds = grid.Methods[1:], nil
	assert.Equal(t, []string{"der 0 2 7", "der 0 5 7"}, describeCells())
}

func TestGridKeepsMethodsWithEqualNames(t *testing.T) {
	grid := study.Grid{Methods: []method.Method{userMethod{}, userMethod{method.Evidential{Lambda: 1}}}}
	assert.Len(t, grid.Cells(study.Cell{}), 24)
}
