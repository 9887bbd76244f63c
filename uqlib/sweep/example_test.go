package sweep_test

import (
	"fmt"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

func ExampleParse() {
	s, err := sweep.Parse([]byte("method: der\ndata: 0d\ninject: input\nnoise: 0.1\nseeds: 1-2"))
	if err != nil {
		panic(err)
	}
	for _, cell := range s.Cells {
		fmt.Println(sweep.Describe(cell))
	}
	// Output:
	// der/0d/input/0.1, recommended recipe, 90000 rows, 2 × 30 epochs, seed 1
	// der/0d/input/0.1, recommended recipe, 90000 rows, 2 × 30 epochs, seed 2
}

func ExampleFrequencies() {
	var results []study.Result
	for seed, calibrated := range []bool{true, false, true} {
		summary, _ := study.Name{Method: "de", Data: "0d", Inject: "output", SigmaY: 0.05}.Paper()
		summary.Seed, summary.Calibrated = uint64(seed), calibrated
		results = append(results, study.Result{Summary: summary})
	}
	fmt.Printf("%q\n", sweep.VerdictTable(sweep.Frequencies(results)).Rows[0])
	// Output: ["DE" "(ii) calibrated" "0D, output, σ_y = 0.05" "2 of 3" "9–99%" "yes"]
}
