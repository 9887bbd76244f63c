package widgets

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func bindValues[T any](t require.TestingT, control Control) (values []T, initial T) {
	bound, err := control.bind(reflect.TypeFor[T]())
	require.NoError(t, err)
	for _, value := range bound.values {
		values = append(values, value.Interface().(T))
	}
	return values, values[bound.Index]
}

func TestSliderValuesAreExactDecimals(t *testing.T) {
	values, initial := bindValues[float64](t, Slider("x", -0.3, 0.3).Step(0.1))
	assert.Equal(t, []float64{-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3}, values)
	assert.False(t, math.Signbit(initial))

	values, initial = bindValues[float64](t, Slider("σ", 0.01, 0.2))
	assert.Len(t, values, 191)
	assert.Equal(t, 0.1, values[90])
	assert.Equal(t, 0.105, initial)
}

func TestSliderAdaptsToParameterType(t *testing.T) {
	integers, _ := bindValues[int](t, Slider("n", 1, 4))
	assert.Equal(t, []int{1, 2, 3, 4}, integers)
	floats, _ := bindValues[float32](t, Slider("x", 0, 1))
	assert.Len(t, floats, 101)
	logIntegers, _ := bindValues[uint64](t, LogSlider("n", 1, 10))
	assert.Equal(t, []uint64{1, 2, 3, 4, 5, 6, 8, 10}, logIntegers)
}

func TestSliderIncludesBoundsAndStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minimum := rapid.Float64Range(1e-9, 1e6).Draw(t, "minimum")
		maximum := minimum * rapid.Float64Range(1.001, 1e6).Draw(t, "ratio")
		start := rapid.Float64Range(minimum, maximum).Draw(t, "start")
		for _, control := range []Control{Slider("x", minimum, maximum), LogSlider("x", minimum, maximum)} {
			values, initial := bindValues[float64](t, control.StartAt(start))
			assert.Equal(t, start, initial)
			assert.Equal(t, minimum, values[0])
			assert.Equal(t, maximum, values[len(values)-1])
			assert.True(t, slices.IsSorted(values))
			assert.LessOrEqual(t, len(values), 204)
		}
	})
}

func TestMenuLabelsAndConversions(t *testing.T) {
	bound, err := Menu("Noise", synth.Noises()).bind(reflect.TypeFor[synth.Noise]())
	require.NoError(t, err)
	assert.Equal(t, []string{"output", "input"}, bound.Options[:2])

	methods := Menu[method.Method]("Method", method.DeepEnsemble{}, method.Evidential{}, method.Evidential{})
	bound, err = methods.bind(reflect.TypeFor[method.Method]())
	require.NoError(t, err)
	assert.Equal(t, []string{"de", "der", "der (2)"}, bound.Options)

	_, recipe := bindValues[train.Recipe](t, Menu("Recipe", "recommended", "paper").StartAt("paper"))
	assert.Equal(t, train.Paper, recipe)
	_, checked := bindValues[bool](t, Checkbox("Log").StartAt(true))
	assert.True(t, checked)
}

func TestInvalidControlsAreRejected(t *testing.T) {
	for i, test := range []struct {
		control  Control
		expected string
	}{
		{Slider("x", 1, 1), "finite and increasing"},
		{Slider("x", 0, math.NaN()), "finite and increasing"},
		{Slider("x", 0, math.Inf(1)), "finite and increasing"},
		{LogSlider("x", 0, 1), "must be positive"},
		{Slider("x", 0, 1).Step(0), "step 0 must be positive"},
		{Slider("x", 0, 1).Step(1e-12), "at most 10000 steps"},
		{Slider("x", 0, 1).Step(0.5), "0.5 does not fit the parameter type int"},
		{Slider("x", 0, 5).StartAt(7), "7 is not one of its values"},
		{Menu("x", 1, 2).Step(1), "has a Step"},
		{Menu[int]("x"), "0 options"},
		{Menu("x", "a"), "a does not fit the parameter type int"},
		{Menu[any]("x", nil), "does not fit"},
		{Control{}, "0 options"},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			_, err := test.control.bind(reflect.TypeFor[int]())
			assert.ErrorContains(t, err, test.expected)
		})
	}
}
