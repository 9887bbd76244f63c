package study_test

import (
	"fmt"
	"log"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func ExampleTrain() {
	run, err := study.Train(study.Cell{Data: synth.Lines, Inject: synth.Output, Sigma: 0.05, Recipe: train.Paper})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v, %s: σ_al = %.2f\n", run.Cell, run.Origin, run.Summary().SigmaMean)
	// Output: de/0d/output/0.05, shipped with deepuq: σ_al = 0.05
}
