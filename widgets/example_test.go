package widgets_test

import (
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/widgets"
)

// Outside a notebook, everything is shown as text.
func ExampleShow() {
	widgets.Show(
		"Two runs:",
		figure.Table{Header: []string{"Method", "RMSE"}, Rows: [][]string{{"de", "0.10"}, {"der", "0.11"}}},
		figure.Lines(figure.Axes{X: "Epoch", Y: "Loss"}, figure.Series{Y: []float64{3, 2, 1}}),
	)
	// Output:
	// Two runs:
	// | Method | RMSE |
	// | ------ | ---: |
	// | de     | 0.10 |
	// | der    | 0.11 |
	//
	// Figure: Loss against Epoch.
}
