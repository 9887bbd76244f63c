package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestTolerancesApplyOnlyToThePapersExperiments(t *testing.T) {
	for i, s := range study.PaperSummaries() {
		assert.Equal(t, study.PaperCells()[i].Name(), s.Name)
		assert.Empty(t, s.OutsideBands(), s.Name)
		s.Seed = 5
		s.SigmaMean *= 1.7
		s.ValidationLoss++
		assert.Len(t, s.OutsideBands(), 2, s.Name)
		for _, change := range []func(*study.Summary){
			func(s *study.Summary) { s.Recipe = train.Recommended },
			func(s *study.Summary) { s.Epochs = 5 },
			func(s *study.Summary) { s.Members = 3 },
			func(s *study.Summary) { s.TrainRows = 100 },
			func(s *study.Summary) { s.MethodVariant = "m1" },
			func(s *study.Summary) { s.DataVariant = "d1" },
		} {
			other := s
			change(&other)
			assert.Empty(t, other.OutsideBands(), other.Settings)
		}
	}
}
