package model_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

func ExampleFit() {
	// table.Read gives the same from a file.
	var x, y []float64
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 600 {
		x = append(x, random.NormFloat64())
		y = append(y, 100+2*x[i]+random.NormFloat64())
	}
	rows, _ := table.FromFloats([]string{"x", "y"}, x, y)
	m, err := model.Fit(context.Background(), rows, model.Options{Targets: []string{"y"}})
	if err != nil {
		log.Fatal(err)
	}
	asked, _ := table.FromFloats([]string{"x"}, []float64{1, 50})
	predictions, err := m.Predict(context.Background(), asked, nil)
	if err != nil {
		log.Fatal(err)
	}
	p := predictions[0]
	fmt.Printf("%.0f ± %.0f\n%s\n", p.Mean[0], p.SigmaTotal[0], p.Outside[1])
	// Output:
	// 102 ± 1
	// column "x" is beyond its training range
}
