// Package preprocess turns a table into network inputs: it assigns column roles, fits encoders and scalers, finds
// groups of replicates, and detects rows outside the training distribution.
package preprocess

import (
	"fmt"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

// Limits on a table to fit.
const (
	// MinRows is the minimum row count: a 90% interval needs nine calibration rows, and others must train.
	MinRows = 20
	// MaxValues is the maximum of the row count times the encoded width.
	MaxValues = 1 << 29
)

// Options name the columns' roles. Only Targets must be set. Names match as in [table.Table.Select].
type Options struct {
	Targets []string
	// Inputs defaults to all columns that have no other role and are not identifiers.
	Inputs []string
	Ignore []string
	// Categorical names inputs whose numbers are codes.
	Categorical []string
	// Errors maps an input or a target to the column with its error bar, a standard deviation.
	Errors map[string]string
	// Group names the column whose equal values mark replicates of one object. By default they are detected.
	Group string
	// Time names the column that orders the rows. It defaults to the first input that holds dates.
	Time string
	// Weight names a column of non-negative row weights.
	Weight string
	// Missing lists numbers that mean a missing value in any column.
	Missing []float64
	// KeepWild declares that sentinel values in the targets are real.
	KeepWild bool
}

// Dataset holds the usable rows of a table, encoded.
type Dataset struct {
	// Pipeline encodes other tables in the same way.
	Pipeline *Pipeline
	// X holds Len() rows of finite values, as Pipeline.Layout() describes.
	X []float32
	Labels
	// Groups holds each row's group index. The indices are dense, and count from 0.
	Groups []int
	// Times holds each row's time, NaN where it is missing. It is nil without a time column.
	Times []float64
	// ExcludedRowCount counts the table's rows that have no target value or a weight of 0.
	ExcludedRowCount int
	// Notes describe every column and row that is not used as it stands.
	Notes []string
}

// Len returns the row count.
func (d *Dataset) Len() int { return len(d.Groups) }

// noteList collects the messages of [Dataset.Notes].
type noteList []string

func (n *noteList) addf(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// Prepare fits a [Pipeline] to t, and returns t's usable rows.
func Prepare(t *table.Table, o Options) (*Dataset, error) {
	var notes noteList
	roles, err := assignRoles(t, o, &notes)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{Missing: o.Missing}
	labels, rows, err := p.fitLabels(t, roles, o.KeepWild, &notes)
	if err != nil {
		return nil, err
	}
	if err := p.fitEncoders(roles, rows, &notes); err != nil {
		return nil, err
	}
	if width := p.Layout().Width(); width*len(rows) > MaxValues {
		return nil, fmt.Errorf("%s gives %d rows of %d inputs, and the limit is %d inputs in all: use fewer rows or columns",
			t.Path(), len(rows), width, MaxValues)
	}
	in, err := p.Read(t)
	if err != nil {
		return nil, err
	}
	in.retainRows(rows)

	d := &Dataset{Pipeline: p, Labels: labels, ExcludedRowCount: t.Len() - len(rows)}
	if d.Times, err = p.fitTime(roles, rows, &notes); err != nil {
		return nil, err
	}
	if d.Groups, err = p.findGroups(roles, rows, in, labels, &notes); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Path(), err)
	}
	p.excludeGroupLabels(roles, in, d.Groups, &notes)
	scores := labels.computeNormalScores()
	p.fitEffects(in, scores, d.Groups)
	if p.Order == nil && roles.counter != nil {
		p.fitCounterDrift(roles.counter, rows, in, scores, d.Groups, &notes)
	}
	p.fitDetector(in, d.Groups)
	d.X = p.Encode(in, crossfit.RowIndices(len(rows)), nil)
	d.Notes = notes
	return d, nil
}

// fitEncoders fits an encoder to the given rows of each input column.
func (p *Pipeline) fitEncoders(roles columnRoles, rows []int, notes *noteList) error {
	for _, column := range roles.numbers {
		number, err := fitNumber(column, roles.errorBars[column], rows, p.Missing, notes)
		if err != nil {
			return fmt.Errorf("%w, or ignore the column", err)
		}
		p.Numbers = append(p.Numbers, number)
	}
	for _, column := range roles.categories {
		category, err := fitCategory(column, rows, p.Missing, notes)
		if err != nil {
			return fmt.Errorf("%w, or ignore the column", err)
		}
		p.Categories = append(p.Categories, category)
	}
	chooseCategoryEncodings(p.Categories, len(p.Targets), notes)
	for _, column := range roles.images {
		if first := roles.images[0]; !slices.Equal(column.Shape[1:], first.Shape[1:]) {
			return fmt.Errorf("the images of %q are %v pixels and those of %q are %v: give them one size, or ignore one",
				first.Name, first.Shape[1:], column.Name, column.Shape[1:])
		}
		image, err := fitImage(column, rows, notes)
		if err != nil {
			return err
		}
		p.Images = append(p.Images, image)
	}
	if !slices.ContainsFunc(p.Numbers, Number.varies) && !slices.ContainsFunc(p.Categories, Category.varies) &&
		!slices.ContainsFunc(p.Images, Image.varies) {
		return fmt.Errorf("no input column varies, so there is nothing to predict %q from: add a column, or ignore fewer",
			roles.targets[0].Name)
	}
	return nil
}

// dropMissing returns a copy of values without its NaNs.
func dropMissing(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}
