package train

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEpochContainsEachMemberRowOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := sampler{
		setRowCount:    10,
		variantCount:   2,
		memberRows:     [][]int32{nil, {7, 3, 4}},
		exampleCount:   6,
		memberRowCount: 3,
	}
	assert.ElementsMatch(t, []int32{3, 4, 7, 13, 14, 17}, all.drawEpochOrder(random, 1))
	one := sampler{setRowCount: 100, variantCount: 3, exampleCount: 100, memberRowCount: 100}
	rows, variants := map[int32]bool{}, map[int32]bool{}
	for _, example := range one.drawEpochOrder(random, 0) {
		rows[example%100], variants[example/100] = true, true
	}
	assert.Len(t, rows, 100)
	assert.Len(t, variants, 3)
}
