package casetest

import (
	"fmt"
	"testing"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/model"
)

func TestSmallImagesTrain(t *testing.T) {
	for _, size := range []int{4, 9} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			blobs := testtable.Blobs{Size: size, Offsets: []float64{0}, Noise: 0.005}
			m := fitModel(t, blobs.Generate(t, 300, 2**dataSeed), model.Options{})
			e := evaluateModel(t, m, blobs.Generate(t, 500, 2**dataSeed+1))
			assertBetween(t, 0, 0.25, e.computeRMSE(), "RMSE") // The target's standard deviation is 0.58.
			assertBetween(t, 0.83, 0.97, e.computeCoverage(), "coverage")
		})
	}
}
