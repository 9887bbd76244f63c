package synth_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/synth"
)

func ExampleSpec_Splits() {
	splits, err := synth.Spec{Source: synth.Galaxies, Noise: synth.Input, Sigma: 0.1}.Splits()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(splits.Train.Shape, splits.Train.Len(), splits.Validation.Len(), splits.Test.Len())
	// Output: [1 32 32] 4500 500 500
}

// Selection on the label reduces its standard deviation near 0 and 2.
func ExampleSpec_Truth() {
	points := data.Set{Shape: []int{2}, X: []float32{0, 0.2, 5, 0.2, 10, 0.2}} // (x, m)
	mean, sigma, err := synth.Spec{Source: synth.Lines, Sigma: 0.1}.Truth(context.Background(), points)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.3f\nσ    %.3f\n", mean, sigma)
	// Output:
	// mean [0.079 1.003 1.921]
	// σ    [0.059 0.101 0.059]
}

func ExampleObserve() {
	noisy, err := synth.Observe(synth.Input, 0.1, 0, synth.Line(0.2)...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(noisy), "points; the last has the clean label", noisy[99].Y)
	// Output: 100 points; the last has the clean label 2
}

func ExampleExample_MonteCarloSigma() {
	galaxy := synth.Galaxy{Amplitude: 0.005, Radius: 5, Angle: 0.7}.Example()
	sigmaX, err := galaxy.InputSigma(0.1)
	if err != nil {
		log.Fatal(err)
	}
	sigmaY, err := galaxy.MonteCarloSigma(sigmaX, 5000, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("σ_x = %v gives σ_y = %.2f\n", sigmaX, sigmaY)
	// Output: σ_x = 0.003125 gives σ_y = 0.10
}

// The area of a 3 ± 0.1 by 4 ± 0.1 rectangle.
func ExamplePropagate() {
	sigmaY, err := synth.Propagate([]float64{4, 3}, []float64{0.1, 0.1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", sigmaY)
	// Output: 0.50
}

// Parabola is a user-defined source.
type Parabola struct{}

func (Parabola) Name() string { return "parabola" }
func (Parabola) Shape() []int { return []int{1} }
func (Parabola) Draw(rng *rand.Rand, x []float64) float64 {
	x[0] = 2*rng.Float64() - 1
	return x[0] * x[0]
}

// Skewed is a user-defined noise, with mean 0 and σ = σ_y.
type Skewed struct{}

func (Skewed) Name() string { return "skewed" }
func (Skewed) Add(rng *rand.Rand, e *synth.Example, sigmaY float64) error {
	e.Y += sigmaY * (rng.ExpFloat64() - 1)
	return nil
}

func Example_userDefinedSourceAndNoise() {
	set, err := synth.Spec{Source: Parabola{}, Noise: Skewed{}, Sigma: 0.05}.Draw(synth.Train)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Len(), "rows of shape", set.Shape)
	// Output: 2000 rows of shape [1]
}
