package model

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/table"
)

// A profile gives dates in years of this mean Gregorian length, counted from the Unix epoch.
const (
	secondsPerYear = 365.2425 * 24 * 60 * 60
	epochYear      = 1970
)

// InputRange describes the training values of an input. A number has a minimum, a median and a maximum, without
// sentinels and outliers, and a date has them in years, such as 2024.5. A category or a boolean has levels instead, the
// typical one first. An image is an error.
func (m *Model) InputRange(name string) (minimum, median, maximum float64, levels []string, err error) {
	for _, category := range m.pipeline.Categories {
		if category.Name == name {
			return 0, 0, 0, slices.Clone(category.Levels), nil
		}
	}
	number := m.findNumber(name)
	switch {
	case number == nil && slices.Contains(m.Inputs(), name):
		return 0, 0, 0, nil, fmt.Errorf("input %q is an image, and only numbers and categories can be varied or fixed", name)
	case number == nil:
		return 0, 0, 0, nil, fmt.Errorf("the model has no input %q: use one of %s", name, strings.Join(m.Inputs(), ", "))
	case number.IsBoolean:
		return 0, 0, 0, []string{"False", "True"}, nil
	}
	convert := func(value float64) float64 {
		if number.IsDate {
			return epochYear + value/secondsPerYear
		}
		return value
	}
	median = min(max(number.Scaler.Center, number.Low), number.High)
	return convert(number.Low), convert(median), convert(number.High), nil, nil
}

// findNumber returns the numeric input or error bar with the given name, or nil.
func (m *Model) findNumber(name string) *preprocess.Number {
	for i, number := range m.pipeline.Numbers {
		if number.Name == name {
			return &m.pipeline.Numbers[i]
		}
	}
	for _, number := range m.pipeline.Numbers {
		if number.Error != nil && number.Error.Name == name {
			return &number.Error.Number
		}
	}
	return nil
}

// PredictProfile returns each target's predictions as the input name takes each of values. The other inputs have their
// value in fixed or, by default, their median or first level. Each is a float64 or a level, as in [Model.InputRange].
func (m *Model) PredictProfile(
	ctx context.Context, name string, values []any, fixed map[string]any,
) ([]predict.Predictions, error) {
	for _, inputName := range append(slices.Sorted(maps.Keys(fixed)), name) {
		if _, _, _, _, err := m.InputRange(inputName); err != nil {
			return nil, err
		}
	}
	var columns []*table.Column
	for _, inputName := range m.Inputs() {
		columnValues := values
		if inputName != name {
			columnValues = slices.Repeat([]any{fixed[inputName]}, len(values))
		}
		column, err := m.buildProfileColumn(inputName, columnValues)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	rows, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	predictions, err := m.Predict(ctx, rows, nil)
	distributions := make([]predict.Predictions, len(predictions))
	for i, prediction := range predictions {
		distributions[i] = prediction.Predictions
	}
	return distributions, err
}

// buildProfileColumn returns the column of the input name with the given values. nil stands for the typical value.
func (m *Model) buildProfileColumn(name string, values []any) (*table.Column, error) {
	_, median, _, levels, err := m.InputRange(name)
	if err != nil {
		return nil, err
	}
	if len(levels) > 0 {
		labels, err := convertProfileValues(name, values, levels[0])
		return table.NewTextColumn(name, labels), err
	}
	numbers, err := convertProfileValues(name, values, median)
	if !m.findNumber(name).IsDate {
		return table.NewFloatColumn(name, numbers), err
	}
	dates := make([]string, len(numbers))
	for i, year := range numbers {
		dates[i] = time.Unix(int64((year-epochYear)*secondsPerYear), 0).UTC().Format(time.RFC3339)
	}
	return table.NewTextColumn(name, dates), err
}

func convertProfileValues[T any](name string, values []any, typical T) ([]T, error) {
	converted := slices.Repeat([]T{typical}, len(values))
	for i, value := range values {
		if typed, ok := value.(T); ok {
			converted[i] = typed
		} else if value != nil {
			return nil, fmt.Errorf("the value %v of input %q has type %T, but must have type %T", value, name, value, typical)
		}
	}
	return converted, nil
}
