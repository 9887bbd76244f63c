package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBestEpochOfNegativeLosses(t *testing.T) {
	history := []Epoch{{ValidationLoss: -0.5}, {ValidationLoss: -1.2}, {ValidationLoss: -0.9}}
	assert.Equal(t, 2, Member{History: history}.BestEpoch())
}
