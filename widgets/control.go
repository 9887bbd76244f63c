package widgets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

const (
	// maxOptions limits the options of a menu and the positions of a slider.
	maxOptions = 10_000
	// minDefaultSteps is the least number of steps that a slider's default step size gives.
	minDefaultSteps = 20
	// logStepsPerDecade is the resolution of a logarithmic slider.
	logStepsPerDecade = 10
	// sliderDigits is the number of significant digits to which a slider's values are rounded.
	sliderDigits = 12
	// maxLabelLength limits the characters in the label of an option.
	maxLabelLength = 80
)

// Number is the type of a slider's bounds.
type Number interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Control is a slider, menu or checkbox that supplies one argument to the function of [Interact].
type Control struct {
	kind  widgetprotocol.ControlKind
	label string
	// options lists the values, unless valueRange defines them.
	options    []any
	valueRange *sliderRange
	// step and start are nil for their defaults.
	step  *float64
	start any
}

type sliderRange struct {
	minimum, maximum float64
	logarithmic      bool
}

// Slider returns a slider from minimum to maximum that starts in the middle. Its step is the power of ten that gives
// 20 to 200 steps, and at least 1 if the function's parameter has an integer type.
func Slider[T Number](label string, minimum, maximum T) Control {
	return Control{
		kind: widgetprotocol.Slider, label: label,
		valueRange: &sliderRange{minimum: convertToDecimal(minimum), maximum: convertToDecimal(maximum)},
	}
}

// LogSlider is [Slider] on a logarithmic scale, with ten steps for each factor of ten. minimum must be positive.
func LogSlider[T Number](label string, minimum, maximum T) Control {
	control := Slider(label, minimum, maximum)
	control.valueRange.logarithmic = true
	return control
}

// SelectionSlider returns a slider over the given options that starts at the first.
func SelectionSlider[T any](label string, options ...T) Control {
	control := Menu(label, options...)
	control.kind = widgetprotocol.Slider
	return control
}

// Menu returns a drop-down menu of the given options that starts at the first. Options of different types need a type
// argument, as in Menu[method.Method]("Method", method.DeepEnsemble{}, method.Evidential{}).
func Menu[T any](label string, options ...T) Control {
	return Control{kind: widgetprotocol.Menu, label: label, options: convertToAny(options)}
}

// Checkbox returns an unchecked checkbox for a bool parameter.
func Checkbox(label string) Control {
	return Control{kind: widgetprotocol.Checkbox, label: label, options: []any{false, true}}
}

// Step returns the [Slider] with the given distance between its values.
func (c Control) Step(step float64) Control {
	c.step = &step
	return c
}

// StartAt returns the control with the given initial value, which must be one of its options or within its range.
func (c Control) StartAt(value any) Control {
	c.start = value
	return c
}

// boundControl is a control with its values converted to the type of a parameter.
type boundControl struct {
	widgetprotocol.Control
	label  string
	values []reflect.Value
}

// bind lists the control's values as parameterType, and selects the initial one.
func (c Control) bind(parameterType reflect.Type) (bound boundControl, err error) {
	bound = boundControl{label: c.label, Kind: c.kind, LabelHTML: formatLabelHTML(c.label)}
	options, err := c.listOptions(parameterType)
	if err != nil {
		return bound, err
	}
	for _, option := range options {
		value, err := convertOption(option, parameterType)
		if err != nil {
			return bound, err
		}
		bound.values = append(bound.values, value)
	}
	bound.Options = formatOptions(options)
	if c.start == nil {
		if c.valueRange != nil {
			bound.Index = (len(options) - 1) / 2
		}
		return bound, nil
	}
	start, err := convertOption(c.start, parameterType)
	if err != nil {
		return bound, err
	}
	bound.Index = slices.IndexFunc(bound.values, func(value reflect.Value) bool {
		return reflect.DeepEqual(value.Interface(), start.Interface())
	})
	if bound.Index < 0 {
		return bound, fmt.Errorf("the StartAt value %s is not one of its values", formatOption(c.start))
	}
	return bound, nil
}

func (c Control) listOptions(parameterType reflect.Type) ([]any, error) {
	if c.step != nil && (c.valueRange == nil || c.valueRange.logarithmic) {
		return nil, errors.New("only a control from widgets.Slider has a Step")
	}
	if c.valueRange != nil {
		values, err := c.listSliderValues(parameterType)
		return convertToAny(values), err
	}
	options := c.options
	// Accept Menu("label", slice) in place of Menu("label", slice...).
	if len(options) == 1 {
		if list := reflect.ValueOf(options[0]); list.Kind() == reflect.Slice && !list.Type().AssignableTo(parameterType) {
			options = nil
			for _, element := range list.Seq2() {
				options = append(options, element.Interface())
			}
		}
	}
	if len(options) == 0 || len(options) > maxOptions {
		return nil, fmt.Errorf("it has %d options, but must have 1 to %d", len(options), maxOptions)
	}
	return options, nil
}

// listSliderValues returns the slider's values in increasing order. They include both bounds and the initial value.
func (c Control) listSliderValues(parameterType reflect.Type) (values []float64, err error) {
	r := *c.valueRange
	zero := reflect.Zero(parameterType)
	isInteger := zero.CanInt() || zero.CanUint()
	switch {
	case !(r.minimum < r.maximum) || math.IsInf(r.maximum-r.minimum, 0):
		return nil, fmt.Errorf("minimum %v and maximum %v must be finite and increasing", r.minimum, r.maximum)
	case r.logarithmic && r.minimum <= 0:
		return nil, fmt.Errorf("minimum %v must be positive on a logarithmic scale", r.minimum)
	case r.logarithmic:
		values = r.listLogValues(isInteger)
	case c.step != nil:
		if values, err = r.listLinearValues(r.minimum, *c.step); err != nil {
			return nil, err
		}
	default:
		step := math.Pow(10, math.Floor(math.Log10(roundToDigits((r.maximum-r.minimum)/minDefaultSteps, sliderDigits))))
		if isInteger {
			step = max(step, 1)
		}
		if values, err = r.listLinearValues(math.Floor(r.minimum/step)*step, step); err != nil {
			return nil, err
		}
	}
	if start, isNumber := convertToFloat(c.start); isNumber {
		values = append(values, start)
	}
	values = slices.DeleteFunc(values, func(value float64) bool { return !(value > r.minimum && value < r.maximum) })
	return sortUnique(append(values, r.minimum, r.maximum)...), nil
}

// listLinearValues returns first, first + step, … up to the maximum, each as the nearest float to its decimal value.
func (r sliderRange) listLinearValues(first, step float64) ([]float64, error) {
	stepCount := (r.maximum - first) / step
	if !(step > 0) || math.IsInf(step, 0) || stepCount > maxOptions {
		return nil, fmt.Errorf("step %v must be positive, finite and give at most %d steps", step, maxOptions)
	}
	magnitude := math.Floor(math.Log10(max(math.Abs(r.minimum), math.Abs(r.maximum))))
	decimals := max(sliderDigits-1-int(magnitude), 0)
	var values []float64
	for i := range int(stepCount) + 1 {
		value := roundFloat(first+float64(i)*step, 'f', decimals)
		if value == 0 {
			value = 0 // Replaces negative zero.
		}
		values = append(values, value)
	}
	return values, nil
}

// listLogValues returns values with two significant digits that cover the range.
func (r sliderRange) listLogValues(isInteger bool) (values []float64) {
	first := int(math.Floor(logStepsPerDecade * math.Log10(r.minimum)))
	last := int(math.Ceil(logStepsPerDecade * math.Log10(r.maximum)))
	for i := first; i <= last; i++ {
		value := roundToDigits(math.Pow(10, float64(i)/logStepsPerDecade), 2)
		if isInteger {
			value = math.Round(value)
		}
		values = append(values, value)
	}
	return values
}

// convertOption converts option to parameterType. Numbers convert between types unless an integer would change.
func convertOption(option any, parameterType reflect.Type) (reflect.Value, error) {
	value := reflect.ValueOf(option)
	converted := reflect.New(parameterType).Elem()
	number, isNumber := convertToFloat(option)
	switch {
	case option == nil && parameterType.Kind() == reflect.Interface:
		return converted, nil
	case option == nil:
	case value.Type().AssignableTo(parameterType):
		converted.Set(value)
		return converted, nil
	case isNumber && converted.CanFloat():
		converted.SetFloat(number)
		return converted, nil
	case isNumber && (converted.CanInt() || converted.CanUint()):
		converted = value.Convert(parameterType)
		if roundTrip, _ := convertToFloat(converted.Interface()); roundTrip == number {
			return converted, nil
		}
	case value.Kind() == parameterType.Kind() && value.CanConvert(parameterType):
		return value.Convert(parameterType), nil
	}
	return converted, fmt.Errorf("the value %s does not fit the parameter type %v", formatOption(option), parameterType)
}

// convertToFloat returns value as a float64, if it has a numeric type.
func convertToFloat(value any) (number float64, isNumber bool) {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		// The shortest decimal form makes float32(0.1) convert to 0.1.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), 64)
		return number, true
	}
	return 0, false
}

func convertToDecimal[T Number](value T) float64 {
	number, _ := convertToFloat(value)
	return number
}

func convertToAny[T any](values []T) []any {
	converted := make([]any, len(values))
	for i, value := range values {
		converted[i] = value
	}
	return converted
}

// formatOptions returns a distinct label for each option.
func formatOptions(options []any) []string {
	labels := make([]string, len(options))
	counts := map[string]int{}
	for i, option := range options {
		labels[i] = truncateText(formatOption(option), maxLabelLength)
		if counts[labels[i]]++; counts[labels[i]] > 1 {
			labels[i] += fmt.Sprintf(" (%d)", counts[labels[i]])
		}
	}
	return labels
}

func formatOption(option any) string {
	if number, isFloat := option.(float64); isFloat {
		return strconv.FormatFloat(number, 'g', sliderDigits, 64)
	}
	return cmp.Or(formatValue(option), `""`)
}

// roundFloat rounds value as [strconv.FormatFloat] does with the given format and precision.
func roundFloat(value float64, format byte, precision int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, format, precision, 64), 64)
	return rounded
}

func roundToDigits(value float64, digits int) float64 { return roundFloat(value, 'g', digits) }

func sortUnique[T cmp.Ordered](values ...T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// newSliderIncluding returns a slider over values and start, in increasing order, that starts at start.
func newSliderIncluding[T Number](label string, start T, values ...T) Control {
	return SelectionSlider(label, sortUnique(append([]T{start}, values...)...)...).StartAt(start)
}
