package score_test

import (
	"fmt"
	"log"

	"github.com/deepuq/deepuq/uqlib/score"
)

func ExampleAll() {
	y := []float64{2, -2, 2, -2}
	mean := []float64{0, 0, 0, 0}
	sigma := []float64{2, 2, 2, 2}
	s, err := score.All(y, mean, sigma)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("RMSE %.1f, NLL %.4f, ENCE %.1f\n", s.RMSE, s.NLL, s.ENCE)
	// Output: RMSE 2.0, NLL 2.1121, ENCE 0.0
}

func ExampleAgainstTrueSigma() {
	s, err := score.AgainstTrueSigma([]float64{0.1, 0.2}, []float64{0.11, 0.22})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("σ is %.2f times the true σ\n", s.Ratio)
	// Output: σ is 1.10 times the true σ
}
