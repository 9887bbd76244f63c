package figure

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/internal/valuecodec"
)

func TestTypesArePlainData(t *testing.T) {
	visited := map[reflect.Type]bool{}
	var checkType func(path string, typ reflect.Type)
	checkType = func(path string, typ reflect.Type) {
		if visited[typ] {
			return
		}
		visited[typ] = true
		switch typ.Kind() {
		case reflect.Struct:
			for field := range typ.Fields() {
				checkType(path+"."+field.Name, field.Type)
			}
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			checkType(path, typ.Elem())
		case reflect.Func, reflect.Interface, reflect.Chan, reflect.UnsafePointer:
			t.Errorf("%s has the type %v, which is not plain data", path, typ)
		}
	}
	for _, value := range []any{Figure{}, Series{}, Table{}, Estimate{}, Group{}, Image{}, SigmaSample{}, Predictions{}} {
		checkType(reflect.TypeOf(value).Name(), reflect.TypeOf(value))
	}
	assert.True(t, visited[reflect.TypeFor[ridge]()], "the traversal must reach the panels")
}

func TestFigureRoundTripsThroughValueCodec(t *testing.T) {
	forEachGalleryFigure(t, func(t *testing.T, original Figure, _ []string) {
		groups, rejected := valuecodec.Partition([]valuecodec.Variable{{Name: "f", Pointer: &original}}, 1<<24)
		require.Empty(t, rejected)
		var encoded bytes.Buffer
		require.NoError(t, groups[0].Encode(&encoded))
		var restored Figure
		require.NoError(t, valuecodec.Decode(encoded.Bytes(), []valuecodec.Variable{{Name: "f", Pointer: &restored}}))
		assert.True(t, reflect.DeepEqual(parseSVG(t, original), parseSVG(t, restored)))
	})
}

func TestRenderingDoesNotModifyFigure(t *testing.T) {
	for name, entry := range newGallery(t, 500) {
		rendered := entry.build()
		parseSVG(t, rendered)
		assert.True(t, reflect.DeepEqual(entry.build(), rendered), name)
	}
}

func TestFigureCopiesItsInput(t *testing.T) {
	build := func(values []float64) Figure {
		return Grid(2,
			Lines(Axes{}, Series{X: values, Y: values, Lower: values, Upper: values}),
			Strips(Axes{}, []Group{{Values: values}}),
			SigmaAl(SigmaSample{Values: values}),
			Images(Image{Pixels: values}))
	}
	values := []float64{1, 2, 3, 4}
	actual := build(values)
	clear(values)
	assert.Equal(t, build([]float64{1, 2, 3, 4}), actual)
}

func TestArbitraryLabelsAndFiniteValuesRender(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.String().Draw(t, "label")
		values := rapid.SliceOfN(rapid.Float64Range(1e-100, 1e100), 1, 12).Draw(t, "values")
		isLog := rapid.Bool().Draw(t, "isLog")
		axes := Axes{Title: label, X: label, Y: label, LogX: isLog, LogY: isLog}
		f := Grid(2,
			Lines(axes, Series{Label: label, X: values, Y: values, Style: LinePoints}),
			Histogram(Axes{}, values),
			Strips(axes, []Group{{label, label, values}}),
			SigmaAl(SigmaSample{Panel: label, Row: label, SigmaY: values[0], Values: values}),
			Images(Image{Label: label, Pixels: values, Width: 1}),
		).Sized(rapid.Float64Range(1, 4).Draw(t, "width"), 3)
		parseSVG(t, f)
		assert.True(t, f.rasterize(20).Opaque())
	})
}

func TestRenderingReturnsInputErrors(t *testing.T) {
	ones := []float64{1, 1, 1}
	line := Series{Y: ones}
	for expected, f := range map[string]Figure{
		"the figure is empty":                     {},
		"at least one run":                        SigmaAl[SigmaSample](),
		`run "DE 0D": σ_al is -1 in row 2`:        SigmaAl(SigmaSample{Panel: "DE", Row: "0D", Values: []float64{1, -1}}),
		"run 1: SigmaY is NaN":                    SigmaAl(SigmaSample{SigmaY: math.NaN(), Values: ones}),
		`series "loss": Y is NaN in row 2`:        Lines(Axes{}, Series{Label: "loss", Y: []float64{1, math.NaN()}}),
		"a log axis needs values above 0":         Lines(Axes{LogY: true}, Series{Y: []float64{1, -0.5}}),
		"2 rows in X but 3 in Y":                  Lines(Axes{}, Series{X: ones[:2], Y: ones}),
		"3 in Lower and 1 in Upper":               Lines(Axes{}, Interval("", ones, ones, ones[:1])),
		"mean has 3 rows but sigma has 1":         Lines(Axes{}, Band("", ones, ones, ones[:1], 2)),
		"colour 99":                               Lines(Axes{}, line.In(99)),
		"YMin is 2 and YMax is 0":                 Lines(Axes{YMin: 2}, line),
		"is 500 by 3 inches":                      Lines(Axes{}, line).Sized(500, 3),
		"in 0 columns":                            Grid(0, Lines(Axes{}, line)),
		"panel 2: series 1: the histogram has no": Grid(2, Lines(Axes{}, line), Histogram(Axes{}, nil)),
		"3 pixels do not fill":                    Images(Image{Pixels: ones}),
		`group "a": it has no values`:             Strips(Axes{}, []Group{{Category: "a"}}),
		"figure.VLine":                            ErrorBars(Axes{}, []Estimate{{Value: 1}}, HLine("", 1)),
		"sigma is 0 in row 2":                     Diagnostics(ones, ones, []float64{1, 0, 1}),
		"the PIT value is 1.5 in row 2":           PITHistogramOf([]float64{1, 1.5}),
		`model "a": the PIT value is NaN`:         CalibrationCurves(Predictions{Label: "a", PIT: []float64{math.NaN()}}),
		"there are no PIT values":                 CalibrationOf([]float64{}),
		"at least one model":                      CalibrationCurves(),
	} {
		for _, render := range []func() ([]byte, error){f.PNG, f.renderPrintPNG, f.SVG, f.PDF} {
			_, err := render()
			assert.ErrorContains(t, err, expected)
		}
	}
}
