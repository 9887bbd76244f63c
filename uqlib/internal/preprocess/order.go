package preprocess

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

// Order is the column that orders the rows in time. It need not be an input.
type Order struct {
	Name   string `json:"name"`
	IsDate bool   `json:"is_date,omitempty"`
	// Last is the latest time in training. Later rows are outside the training distribution.
	Last float64 `json:"last"`
}

func (o *Order) readTimes(t *table.Table, missing []float64) ([]float64, error) {
	column, err := t.Column(o.Name)
	if err != nil {
		return nil, err
	}
	return (&Number{IsDate: o.IsDate}).readValues(column, missing)
}

// fitTime sets p.Order and returns the times of the given rows, or nil if no column is the time.
func (p *Pipeline) fitTime(roles columnRoles, rows []int, notes *noteList) ([]float64, error) {
	const (
		minNamedTimeCount = 3
		// A date column with fewer distinct values, such as the dates of a few batches, is an ordinary input.
		minDefaultTimeCount = 10
	)
	candidates, minTimeCount := []*table.Column{roles.time}, minNamedTimeCount
	if roles.time == nil {
		minTimeCount = minDefaultTimeCount
		candidates = slices.DeleteFunc(slices.Clone(roles.numbers), func(column *table.Column) bool {
			return column.Kind() != table.KindTime
		})
	}
	for _, column := range candidates {
		number := Number{IsDate: column.Kind() == table.KindTime}
		times, err := number.readValues(column, p.Missing)
		if err != nil {
			return nil, err
		}
		times = crossfit.SelectRows(times, rows)
		if !number.IsDate {
			maskValues(times, findSentinels(times))
		}
		distinctTimes := sortDistinct(dropMissing(times))
		if len(distinctTimes) >= minTimeCount {
			p.Order = &Order{Name: column.Name, IsDate: number.IsDate, Last: slices.Max(dropMissing(times))}
			notes.addf("Column %q is the time: held-out rows are later than the rows that predict them.", column.Name)
			return times, nil
		}
		if roles.time != nil {
			return nil, fmt.Errorf("the time %q has %d distinct values, and forward validation needs %d: name another column",
				column.Name, len(distinctTimes), minTimeCount)
		}
	}
	return nil, nil
}

var timeNamePattern = regexp.MustCompile(`(?i)(^|[\W_])(t|time|date|day|week|month|year|hour|mjd|jd|epoch)s?($|[\W_])`)

// fitCounterDrift sets p.Order if a target drifts along a row counter, which is then a clock: the counter is no input,
// so later rows have an unknown offset. A table that is sorted by another column does not drift.
func (p *Pipeline) fitCounterDrift(
	counter *table.Column, rows []int, in *Inputs, scores [][]float64, groups []int, notes *noteList,
) {
	values, _ := counter.Values() // classifyIdentifier has parsed them.
	values = crossfit.SelectRows(values, rows)
	order := crossfit.RowIndices(len(rows))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	isSortKey := func(column []float64) bool { return isNearlyMonotonic(crossfit.SelectRows(column, order)) }
	if !timeNamePattern.MatchString(counter.Name) && slices.ContainsFunc(slices.Concat(scores, in.numbers), isSortKey) {
		return
	}
	factors := p.buildFactors(in)
	for j, y := range scores {
		if _, residuals := fitAdditiveModel(factors, y, order); isAutocorrelated(residuals, order, groups) {
			p.Order = &Order{Name: counter.Name, Last: slices.Max(values)}
			notes.addf("The target %q drifts along %q, so rows after %s will be marked as outside the training data. "+
				"If that column is a time, name it as the time.", p.Targets[j].Name, counter.Name, formatNumber(p.Order.Last))
			return
		}
	}
}

// isNearlyMonotonic reports whether values change, and nearly always in one direction.
func isNearlyMonotonic(values []float64) bool {
	const minMajorityRatio = 9
	var riseCount, fallCount int
	for i := range values[1:] {
		if values[i+1] > values[i] {
			riseCount++
		} else if values[i+1] < values[i] {
			fallCount++
		}
	}
	return max(riseCount, fallCount) > minMajorityRatio*min(riseCount, fallCount)
}

// isAutocorrelated reports whether the residuals of consecutive rows in different groups have a significant
// covariance that also matters for a target of variance 1.
func isAutocorrelated(residuals []float64, order, groups []int) bool {
	const (
		minZScore     = 4
		minCovariance = 0.01
	)
	var sum, sumOfSquares, pairCount float64
	for i, row := range order[1:] {
		if product := residuals[row] * residuals[order[i]]; !math.IsNaN(product) && groups[row] != groups[order[i]] {
			sum += product
			sumOfSquares += product * product
			pairCount++
		}
	}
	return sum > minZScore*math.Sqrt(sumOfSquares) && sum > minCovariance*pairCount
}
