package widgets

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	// maxListItems limits the items of a list that are shown one by one.
	maxListItems = 50
	// previewImageCount is the number of images shown of a data set.
	previewImageCount = 4
)

// buildView returns the outputs that [Show] displays for value.
func buildView(value any) ([]output, error) {
	if run, isRun := value.(*study.Run); isRun {
		return buildRunView(run)
	}
	if isNilPointer(value) {
		return nil, fmt.Errorf("cannot show a nil %T: check the error that came with it", value)
	}
	switch value := value.(type) {
	case nil:
		return nil, nil
	case error:
		return nil, value
	case string:
		return []output{{text: value}}, nil
	case figure.Figure:
		return []output{newFigureOutput(value)}, value.Err()
	case figure.Series:
		return buildView(figure.Lines(figure.Axes{}, value))
	case []figure.Series:
		return buildView(figure.Lines(figure.Axes{}, value...))
	case figure.Image:
		return buildView(figure.Images(value))
	case []figure.Image:
		return buildView(figure.Images(value...))
	case figure.Table:
		return []output{newTableOutput(value)}, nil
	case []figure.Figure, []figure.Table, []*study.Run, []string, []any:
		return buildListView(reflect.ValueOf(value))
	case study.Run:
		return buildRunView(&value)
	case *train.Ensemble:
		return buildEnsembleView(value)
	case synth.Galaxy:
		return buildView([]any{formatValue(value), figure.Image{Pixels: value.Example().X}})
	case data.Set:
		return buildSetView(value)
	case data.Splits:
		return buildView(fmt.Sprintf("Train: %s\nValidation: %s\nTest: %s",
			describeSet(value.Train), describeSet(value.Validation), describeSet(value.Test)))
	case columnTable:
		return buildView(previewTable(value.Names(), value.Len(), previewRowCount, value.Row))
	case interface{ Table() figure.Table }:
		return buildSummaryView(value, value.Table())
	case interface{ Table() (figure.Table, error) }:
		table, err := value.Table()
		if err != nil {
			return nil, err
		}
		return buildSummaryView(value, table)
	}
	if table, ok := tabulateValue(value); ok {
		return buildView(table)
	}
	return buildView(formatValue(value))
}

func buildRunView(run *study.Run) ([]output, error) {
	if isPendingPlaygroundRun(run) {
		return nil, nil // The playground's status line describes it.
	}
	if err := checkRuns(run); err != nil {
		return nil, err
	}
	return buildView(run.String())
}

// buildListView returns the views of the first maxListItems elements of list.
func buildListView(list reflect.Value) (outputs []output, err error) {
	for i := range min(list.Len(), maxListItems) {
		view, err := buildView(list.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, view...)
	}
	if omitted := list.Len() - maxListItems; omitted > 0 {
		outputs = append(outputs, output{text: fmt.Sprintf("… and %d more", omitted)})
	}
	return outputs, nil
}

// buildSummaryView returns the text of value, if it has a String method, and then table.
func buildSummaryView(value any, table figure.Table) ([]output, error) {
	if stringer, ok := value.(fmt.Stringer); ok {
		return buildView([]any{stringer.String(), table})
	}
	return buildView(table)
}

func buildEnsembleView(ensemble *train.Ensemble) ([]output, error) {
	done, total := ensemble.Epochs()
	summary := fmt.Sprintf("%s, %s recipe: %s, %d of %d epochs in all (backend %s)",
		formatValue(ensemble.Method), ensemble.Plan.Recipe, formatCount(len(ensemble.Members), "member"), done, total,
		strings.Join(ensemble.Backends, ", "))
	if done == 0 {
		return buildView(summary)
	}
	return buildView([]any{summary, study.LossCurves(ensemble)})
}

func describeSet(set data.Set) string {
	return fmt.Sprintf("%s of shape %v, with %s each",
		formatCount(set.Len(), "input"), set.Shape, formatCount(set.Targets(), "label"))
}

// buildSetView returns the first rows of set, or the first channel of its first images.
func buildSetView(set data.Set) ([]output, error) {
	if err := set.Check(); err != nil {
		return nil, err
	}
	labelsAt := func(row int) []float32 { return set.Y[row*set.Targets() : (row+1)*set.Targets()] }
	if len(set.Shape) > 1 {
		height, width := set.Shape[len(set.Shape)-2], set.Shape[len(set.Shape)-1]
		images := make([]figure.Image, min(set.Len(), previewImageCount))
		for row := range images {
			images[row] = figure.Image{Label: fmt.Sprintf("y = %.3g", labelsAt(row)), Width: width}
			for _, pixel := range set.Input(row)[:height*width] {
				images[row].Pixels = append(images[row].Pixels, float64(pixel))
			}
		}
		return buildView([]any{describeSet(set), images})
	}
	var header []string
	for i := range set.Width() {
		header = append(header, fmt.Sprintf("X[%d]", i))
	}
	for i := range set.Targets() {
		header = append(header, fmt.Sprintf("Y[%d]", i))
	}
	return buildView(previewTable(header, set.Len(), previewRowCount, func(row int) (fields []string) {
		for _, values := range [][]float32{set.Input(row), labelsAt(row)} {
			for _, value := range values {
				fields = append(fields, formatField(reflect.ValueOf(value)))
			}
		}
		return fields
	}))
}
