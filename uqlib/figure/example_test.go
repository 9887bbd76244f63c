package figure_test

import (
	"fmt"

	"github.com/deepuq/deepuq/uqlib/figure"
)

func ExampleLines() {
	f := figure.Lines(figure.Axes{Title: "Training", X: "Epoch", Y: "MSE", LogY: true},
		figure.Series{Label: "validation", Y: []float64{0.3, 0.05, 0.012}},
		figure.HLine("noise floor", 0.01))
	png, err := f.PNG()
	fmt.Println(f.AltText())
	fmt.Println(string(png[1:4]), err)
	// Output:
	// Training. MSE against Epoch, showing validation; noise floor.
	// PNG <nil>
}

func ExampleSigmaAl() {
	run := figure.SigmaSample{Panel: "DE", Row: "0D, output", SigmaY: 0.1, Values: []float64{0.09, -0.1}}
	// Rendering returns the error for invalid input.
	fmt.Println(figure.SigmaAl(run).Save("figure2.pdf"))
	// Output: run "DE 0D, output": σ_al is -0.1 in row 2: a standard deviation cannot be negative
}

func ExampleTable_Markdown() {
	table := figure.Table{Header: []string{"Method", "MSE"}, Rows: [][]string{{"DE", "0.0098"}, {"DER", "0.0097"}}}
	fmt.Print(table.Markdown())
	// Output:
	// | Method |    MSE |
	// | ------ | -----: |
	// | DE     | 0.0098 |
	// | DER    | 0.0097 |
}
