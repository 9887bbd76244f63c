package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// storageType is the type that a file declares for a column.
type storageType uint8

const (
	storageUntyped storageType = iota // the fields of a text file or a sheet
	storageString
	storageFloat64
	storageFloat32
	storageInt64
	storageUint64
	storageBoolean
	storageDate      // days since 1970
	storageTimestamp // ticks since 1970
	storageTimeOfDay // ticks since midnight
	storageImage
	storageUnreadable
)

// columnType is what a file declares about a column's values.
type columnType struct {
	storage storageType
	tick    time.Duration // the unit of dates, timestamps and times of day
	isUTC   bool          // of timestamps
}

func (t columnType) hasText() bool { return t.storage == storageUntyped || t.storage == storageString }

// Column holds one field, or one image, for each row of its table.
type Column struct {
	// Name is the file's name for the column, without the spaces around it.
	Name string
	// Unnamed marks a column that the header leaves blank among named ones, as pandas and R do for row labels.
	// Its Name is "column" and its position.
	Unnamed bool
	// Shape is [channels, height, width] for a column of images, and otherwise nil.
	Shape []int

	columnType
	origin   *origin
	position int // in the file, counted from 1
	rowCount int
	notation notation
	problem  string // why the values cannot be used, with the remedy

	classes  []fieldClass
	values   []float64 // of the fields whose class has a value; otherwise NaN
	integers []int64   // the exact values of integer, date and time storage
	text     string    // all fields, concatenated
	offsets  []uint32  // field i is text[offsets[i]:offsets[i+1]]
	pixels   []float32
}

// NewFloatColumn returns a column with a copy of values. NaN is a missing value.
func NewFloatColumn(name string, values []float64) *Column {
	return buildColumn(name, storageFloat64, values, (*columnBuilder).appendFloat)
}

// NewIntegerColumn returns a column with a copy of values.
func NewIntegerColumn(name string, values []int64) *Column {
	return buildColumn(name, storageInt64, values, (*columnBuilder).appendInteger)
}

// NewTextColumn returns a column whose fields are interpreted as those of a CSV file: they may be numbers, booleans,
// dates or labels. It panics if their total size reaches [MaxBytes].
func NewTextColumn(name string, fields []string) *Column {
	return buildColumn(name, storageUntyped, fields, (*columnBuilder).appendText)
}

func buildColumn[T any](name string, storage storageType, values []T, appendValue func(*columnBuilder, T)) *Column {
	builder := columnBuilder{template: newColumn(name, storage)}
	builder.reserve(len(values))
	for _, value := range values {
		appendValue(&builder, value)
	}
	if int64(len(builder.text)) >= MaxBytes {
		panic(errTooLarge)
	}
	return builder.build(&origin{path: inMemoryPath}, len(values))
}

func newColumn(name string, storage storageType) Column {
	return Column{Name: strings.TrimSpace(name), columnType: columnType{storage: storage}}
}

func newUnreadableColumn(name, problem string) Column {
	column := newColumn(name, storageUnreadable)
	column.problem = problem
	return column
}

// Len returns the number of rows.
func (c *Column) Len() int { return c.rowCount }

// Err returns the reason why a column of [KindUnreadable] cannot be used, and nil for other kinds.
func (c *Column) Err() error {
	if c.storage != storageUnreadable {
		return nil
	}
	return c.newProblemError()
}

func (c *Column) newProblemError() error {
	return fmt.Errorf("%s: column %s %s", c.origin.path, quote(c.Name), c.problem)
}

// isScalar reports whether the column has one readable field for each row.
func (c *Column) isScalar() bool { return c.storage != storageImage && c.storage != storageUnreadable }

// Text returns a row's field as the file has it. Binary numbers have the fewest digits that keep their value.
// Nulls, images and unreadable values have no text.
func (c *Column) Text(row int) string {
	if c.hasText() {
		return c.text[c.offsets[row]:c.offsets[row+1]]
	}
	if !c.isScalar() || c.classes[row] == classNull {
		return ""
	}
	switch c.storage {
	case storageInt64:
		return strconv.FormatInt(c.integers[row], 10)
	case storageUint64:
		return strconv.FormatUint(uint64(c.integers[row]), 10)
	case storageBoolean:
		return formatBoolean(c.values[row] != 0)
	case storageDate:
		return convertTicks(c.integers[row], c.tick).Format(time.DateOnly)
	case storageTimestamp:
		if c.isUTC {
			return convertTicks(c.integers[row], c.tick).Format(timestampLayout + "Z")
		}
		return convertTicks(c.integers[row], c.tick).Format(timestampLayout)
	case storageTimeOfDay:
		return formatDuration(time.Duration(c.integers[row]) * c.tick)
	}
	return string(csvout.AppendFloat(nil, c.values[row], 64))
}

// IsMissing reports whether [Column.Values] and [Column.Times] take a row's field as a missing value.
func (c *Column) IsMissing(row int) bool { return c.isScalar() && c.classes[row].isMissing() }

// Values returns a new slice of the fields as numbers, or an error that names the first field that is not one.
// Missing values and infinities are NaN. A column of booleans gives 0 and 1, and one of h:mm:ss gives seconds.
func (c *Column) Values() ([]float64, error) {
	if err := c.checkScalar("numbers"); err != nil {
		return nil, err
	}
	counts := countClasses(c.classes)
	var accepted [classCount]bool
	accepted[classNumber] = true
	accepted[classFormattedNumber] = true
	accepted[classBoolean] = counts[classBoolean] > 0 && c.hasOnlyZerosAndOnes()
	accepted[classDuration] = counts.countNumbers() == 0
	return c.copyValues(accepted, c.describeNumberError)
}

// Floats is like [Column.Values], but a missing value is an error.
func (c *Column) Floats() ([]float64, error) {
	values, err := c.Values()
	if row := slices.IndexFunc(values, math.IsNaN); row >= 0 {
		return nil, c.FieldError(row, c.describeNumberError(row))
	}
	return values, err
}

// Times returns a new slice of the fields in seconds since 1970, or an error that names the first field that is not a
// date. Missing values are NaN. A time without a zone is taken as UTC.
func (c *Column) Times() ([]float64, error) {
	if err := c.checkScalar("dates"); err != nil {
		return nil, err
	}
	return c.copyValues([classCount]bool{classTime: true}, func(row int) string {
		if c.classes[row] == classAmbiguousTime {
			return "may have the day or the month first: write it like 2024-01-31, or set the date-order option to dmy or mdy"
		}
		return "is not a date: write it like 2024-01-31 or 2024-01-31 10:20:30"
	})
}

func (c *Column) copyValues(accepted [classCount]bool, describeError func(row int) string) ([]float64, error) {
	values := slices.Clone(c.values)
	for row, class := range c.classes {
		if class.isMissing() {
			values[row] = math.NaN()
		} else if !accepted[class] {
			return nil, c.FieldError(row, describeError(row))
		}
	}
	return values, nil
}

// hasOnlyZerosAndOnes reports whether every number in the column is 0 or 1.
func (c *Column) hasOnlyZerosAndOnes() bool {
	for row, class := range c.classes {
		if class.isNumeric() && c.values[row] != 0 && c.values[row] != 1 {
			return false
		}
	}
	return true
}

// Labels returns the fields as categories, in the form of [NormalizeLabel], so that every format gives the same.
// A missing value is the empty string.
func (c *Column) Labels() ([]string, error) {
	if err := c.checkScalar("categories"); err != nil {
		return nil, err
	}
	labels := make([]string, c.rowCount)
	for row, class := range c.classes {
		text := c.Text(row)
		if text == uncalculatedFormula {
			return nil, c.FieldError(row, uncalculatedProblem)
		}
		labels[row] = formatLabel(text, class, c.values[row])
	}
	return labels, nil
}

// Categories returns the fields without the spaces around them, in Unicode's composed form. An empty field or a
// spreadsheet's error value is an error. NA and None are categories like any other.
func (c *Column) Categories() ([]string, error) {
	if err := c.checkScalar("categories"); err != nil {
		return nil, err
	}
	categories := make([]string, c.rowCount)
	for row := range categories {
		category := norm.NFC.String(strings.TrimSpace(c.Text(row)))
		if category == uncalculatedFormula {
			return nil, c.FieldError(row, uncalculatedProblem)
		}
		if category == "" || isSheetError(category) {
			return nil, c.FieldError(row, missingValueProblem)
		}
		categories[row] = category
	}
	return categories, nil
}

// Images returns the pixels, one image of c.Shape after another. Masked pixels are NaN.
// The caller must not change them.
func (c *Column) Images() ([]float32, error) {
	if c.storage != storageImage {
		return nil, cmp.Or(c.Err(), c.newKindError("single values", "images"))
	}
	if c.problem != "" {
		return nil, c.newProblemError()
	}
	return c.pixels, nil
}

// FieldError returns an error that names a row's file, line, column and value, followed by problem,
// such as "is negative: give a σ above 0".
func (c *Column) FieldError(row int, problem string) error {
	value := "the empty field"
	if text := strings.TrimSpace(c.Text(row)); text == uncalculatedFormula {
		value = "the formula"
	} else if text != "" {
		value = quote(text)
	}
	return fmt.Errorf("%s, column %s: %s %s", c.origin.describeRow(row), quote(c.Name), value, problem)
}

func (c *Column) checkScalar(expected string) error {
	if c.storage == storageImage {
		return c.newKindError("images", expected)
	}
	return c.Err()
}

func (c *Column) newKindError(actual, expected string) error {
	return fmt.Errorf(
		"%s: column %s holds %s, not %s: name another column",
		c.origin.path,
		quote(c.Name),
		actual,
		expected,
	)
}
