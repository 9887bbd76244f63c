package preprocess

import (
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

// minLearnedMissingCount is the number of training rows from which networks learn what a missing value implies.
// With fewer, prediction averages over the column's values instead.
const minLearnedMissingCount = 20

// A constant column stays an input, so that a row with another value is flagged.
const constantColumnNote = "Column %q is constant, so the model learns nothing from it."

// Number encodes a column of numbers, booleans or dates as one scaled value and some indicators.
type Number struct {
	Name string `json:"name"`
	// IsDate reports that the column holds dates, which count in seconds.
	IsDate    bool   `json:"is_date,omitempty"`
	IsBoolean bool   `json:"is_boolean,omitempty"`
	Scaler    Scaler `json:"scaler"`
	// Low and High bound the training values, without sentinels and outliers.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Sentinels each have an indicator, and scale to 0.
	Sentinels []float64 `json:"sentinels,omitempty"`
	// MissingCount is the number of training rows without a value. If it is positive, they have an indicator.
	MissingCount int       `json:"missing_count,omitempty"`
	Error        *ErrorBar `json:"error,omitempty"`
}

// ErrorBar is the column with a number's σ. It is an input too, from which the networks learn the effect of noise of
// that size. They see it clamped to the training range.
type ErrorBar struct{ Number }

// fitNumber fits to the given rows of column and of errorColumn, which may be nil.
func fitNumber(column, errorColumn *table.Column, rows []int, missing []float64, notes *noteList) (Number, error) {
	kind := column.Kind()
	n := Number{Name: column.Name, IsDate: kind == table.KindTime, IsBoolean: kind == table.KindBoolean}
	values, err := n.readValues(column, missing)
	if err != nil {
		return n, err
	}
	values = crossfit.SelectRows(values, rows)
	n.fitValues(values, notes)
	if n.MissingCount == len(rows) {
		notes.addf("Column %q has no values, so the model learns nothing from it.", n.Name)
	} else if !n.varies() {
		notes.addf(constantColumnNote, n.Name)
	}
	if errorColumn == nil {
		return n, nil
	}

	n.Error = &ErrorBar{Number: Number{Name: errorColumn.Name}}
	sigmas, err := n.Error.readValues(errorColumn, missing)
	if err != nil {
		return n, err
	}
	var measuredSigmas []float64
	for i, row := range rows {
		if !math.IsNaN(values[i]) {
			measuredSigmas = append(measuredSigmas, sigmas[row])
		}
	}
	n.Error.fitValues(measuredSigmas, notes)
	return n, nil
}

// fitValues sets the sentinels, missing count, scaler and range. It replaces the sentinels in values by NaN.
func (n *Number) fitValues(values []float64, notes *noteList) {
	n.MissingCount = len(values) - len(dropMissing(values))
	if n.MissingCount > 0 && n.MissingCount < len(values) {
		notes.addf("Column %q is missing in %d of %d rows. Those rows are used.", n.Name, n.MissingCount, len(values))
	}
	if !n.IsDate {
		n.Sentinels = findSentinels(values)
	}
	for _, sentinel := range n.Sentinels {
		notes.addf("Column %q is exactly %s in %d of %d rows, far from its other values. That value has its own indicator.",
			n.Name, formatNumber(sentinel), maskValues(values, []float64{sentinel}), len(values))
	}
	present := dropMissing(values)
	n.Scaler = fitColumnScaler(present)
	if len(present) > 0 {
		n.Low, n.High = findInlierRange(present, sortDistinct(present))
	}
}

func (n Number) varies() bool {
	return n.Scaler.Knee > 0 || len(n.Sentinels) > 0
}

// readValues returns NaN for a missing value, and clamps the others so that their squares are finite.
func (n *Number) readValues(column *table.Column, missing []float64) (values []float64, err error) {
	const maxMagnitude = 1e150
	if n.IsDate {
		return column.Times()
	}
	values, err = column.Values()
	maskValues(values, missing)
	for i, v := range values {
		if math.Abs(v) > maxMagnitude {
			values[i] = math.Copysign(maxMagnitude, v)
		}
	}
	return values, err
}

// readErrors returns the error bars of values. Where a value is no measurement, its error bar is NaN.
func (n *Number) readErrors(column *table.Column, values, missing []float64) ([]float64, error) {
	sigmas, err := n.Error.readValues(column, missing)
	for row, sigma := range sigmas {
		if !n.isMeasurement(values[row]) {
			sigmas[row] = math.NaN()
		} else if sigma < 0 && n.Error.isMeasurement(sigma) {
			return nil, newNegativeSigmaError(column, row)
		}
	}
	return sigmas, err
}

func newNegativeSigmaError(column *table.Column, row int) error {
	return column.FieldError(row, "is negative: give an error bar as a standard deviation of 0 or more")
}

// isMeasurement reports whether v is neither missing nor a sentinel.
func (n *Number) isMeasurement(v float64) bool {
	return !math.IsNaN(v) && !slices.Contains(n.Sentinels, v)
}

// isMarginalized reports whether v is a missing value that training did not teach.
func (n *Number) isMarginalized(v float64) bool {
	return math.IsNaN(v) && n.MissingCount < minLearnedMissingCount && n.Scaler.Knee > 0
}

func (n *Number) indicatorCount() int { return len(n.Sentinels) + min(n.MissingCount, 1) }

// appendIndicators appends one indicator for each sentinel, then one that is isMissing if training had missing values.
func (n *Number) appendIndicators(x []float32, v float64, isMissing bool) []float32 {
	for _, sentinel := range n.Sentinels {
		x = append(x, toIndicator(v == sentinel))
	}
	if n.MissingCount > 0 {
		x = append(x, toIndicator(isMissing))
	}
	return x
}

func toIndicator(isSet bool) float32 {
	if isSet {
		return 1
	}
	return 0
}

// scaleClamped returns the network's input for the error bar sigma.
func (b *ErrorBar) scaleClamped(sigma float64) float64 {
	if !b.isMeasurement(sigma) {
		return 0
	}
	return b.Scaler.scale(max(b.Low, min(sigma, b.High)))
}

// excessSigma returns the σ of the noise beyond the training range. The networks have learnt the rest.
func (b *ErrorBar) excessSigma(sigma float64) float64 {
	if !b.isMeasurement(sigma) || sigma <= b.High {
		return 0
	}
	return math.Sqrt(sigma*sigma - b.High*b.High)
}
