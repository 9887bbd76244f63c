package calibrate_test

import (
	"fmt"
	"log"

	"github.com/deepuq/deepuq/uqlib/calibrate"
)

func ExampleFitScale() {
	// The errors are twice as large as σ says.
	scale, err := calibrate.FitScale([]float64{2, -4}, []float64{0, 0}, []float64{1, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", scale.Apply([]float64{1, 3}))
	// Output: [2.0 6.0]
}

func ExampleFitConformal() {
	y := []float64{1, -2, 3, -4, 5, -6}
	conformal, err := calibrate.FitConformal(y, []float64{0, 0, 0, 0, 0, 0}, []float64{1, 1, 1, 1, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conformal.Interval([]float64{10}, []float64{0.5}, 0.8))
	_, err = conformal.Quantile(0.9)
	fmt.Println(err)
	// Output:
	// [7] [13] <nil>
	// 6 calibration rows are too few for a 90% interval: 9 are needed, so add rows or lower the level
}
