package score

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRowsScoresLikeTheSubsetAlone(t *testing.T) {
	y, mean, sigma := generateCalibratedRows(60, 1)
	all, err := Evaluate(y, mean, sigma, nil)
	require.NoError(t, err)
	actual, err := all.Rows([]int{3, 4, 5, 6, 7}).Scores()
	require.NoError(t, err)
	assert.Equal(t, scoreAll(t, y[3:8], mean[3:8], sigma[3:8]), actual)
}
