package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func ExampleFit() {
	splits, err := synth.Spec{Source: synth.Lines, Sigma: 0.1, Train: 3000, Validation: 1000}.Splits()
	if err != nil {
		log.Fatal(err)
	}
	ensemble, err := train.Fit(context.Background(), train.Job{Train: splits.Train, Validation: splits.Validation})
	if err != nil {
		log.Fatal(err)
	}
	point := data.Set{Shape: []int{2}, X: []float32{4, 0.25}} // x = 4 on a line of slope 0.25.
	predictions, err := ensemble.Predict(context.Background(), nil, point)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.1f ± %.1f\n", predictions[0].Mean[0], predictions[0].SigmaTotal[0])
	// Output: y = 1.0 ± 0.1
}
