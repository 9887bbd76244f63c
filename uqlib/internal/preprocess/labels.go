package preprocess

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

// TargetColumn says how to read a target.
type TargetColumn struct {
	Name string `json:"name"`
	// ErrorName names the column of its error bars, or is empty.
	ErrorName string `json:"error_name,omitempty"`
	// KeepWild reports that no value is a sentinel. Otherwise the customary sentinels are missing values: those in
	// Sentinels, and in another table any that it sets apart.
	KeepWild  bool      `json:"keep_wild,omitempty"`
	Sentinels []float64 `json:"sentinels,omitempty"`
}

// Labels holds the targets and weights of some rows.
type Labels struct {
	Targets []Target
	// Weights is nil, or has a mean of 1.
	Weights []float64
}

// Target holds one target's values, in its own unit.
type Target struct {
	Name string
	// Values is NaN where the target is missing.
	Values []float64
	// Errors is nil, or holds a finite σ for each row. A missing σ is replaced by the median.
	Errors []float64
}

// ReadLabels reads the targets of all rows of t, and their error bars and weights if t has those columns.
func (p *Pipeline) ReadLabels(t *table.Table) (labels Labels, err error) {
	for _, column := range p.Targets {
		values, err := readNamedValues(t, column.Name, p.Missing)
		if err != nil {
			return labels, err
		}
		maskValues(values, column.Sentinels)
		if !column.KeepWild {
			MaskCustomarySentinels(values)
		}
		target := Target{Name: column.Name, Values: values}
		if column.ErrorName != "" && t.Has(column.ErrorName) {
			if target.Errors, err = readTargetErrors(t, column.ErrorName, values, p.Missing); err != nil {
				return labels, err
			}
		}
		labels.Targets = append(labels.Targets, target)
	}
	if p.WeightName != "" && t.Has(p.WeightName) {
		labels.Weights, err = readWeights(t, p.WeightName)
	}
	return labels, err
}

func readNamedValues(t *table.Table, name string, missing []float64) ([]float64, error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	values, err := column.Values()
	maskValues(values, missing)
	return values, err
}

// readTargetErrors returns the error bars of a target's values.
func readTargetErrors(t *table.Table, name string, values, missing []float64) ([]float64, error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	sigmas, err := readNamedValues(t, name, missing)
	if err != nil {
		return nil, err
	}
	MaskCustomarySentinels(sigmas)
	for row, sigma := range sigmas {
		if math.IsNaN(values[row]) {
			sigmas[row] = math.NaN()
		} else if sigma < 0 {
			return nil, newNegativeSigmaError(column, row)
		}
	}
	present := slices.Sorted(slices.Values(dropMissing(sigmas)))
	if len(present) == 0 {
		return nil, fmt.Errorf("%s: the error column %q has no values: name another column", t.Path(), column.Name)
	}
	for row, sigma := range sigmas {
		if math.IsNaN(sigma) {
			sigmas[row] = present[len(present)/2]
		}
	}
	return sigmas, nil
}

func readWeights(t *table.Table, name string) ([]float64, error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	weights, err := column.Values()
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(weights, func(w float64) bool { return math.IsNaN(w) || w < 0 }); row >= 0 {
		return nil, column.FieldError(row, "is not a weight: give a number of 0 or more")
	}
	if slices.Max(weights) == 0 {
		return nil, fmt.Errorf("%s: the weight %q is 0 in every row: name another column", t.Path(), column.Name)
	}
	normalizeWeights(weights)
	return weights, nil
}

func normalizeWeights(weights []float64) {
	maxWeight := slices.Max(weights)
	for i := range weights {
		weights[i] /= maxWeight // Keeps the sum finite.
	}
	floats.Scale(1/stat.Mean(weights, nil), weights)
}

// fitLabels sets p's targets and weight. It returns the labels of the usable rows, and the indices of those rows.
func (p *Pipeline) fitLabels(t *table.Table, roles columnRoles, keepWild bool, notes *noteList) (Labels, []int, error) {
	for _, column := range roles.targets {
		target, err := fitTargetColumn(t, column.Name, p.Missing, keepWild, notes)
		if err != nil {
			return Labels{}, nil, err
		}
		if errorColumn := roles.errorBars[column]; errorColumn != nil {
			target.ErrorName = errorColumn.Name
		}
		p.Targets = append(p.Targets, target)
	}
	if roles.weight != nil {
		p.WeightName = roles.weight.Name
	}
	labels, err := p.ReadLabels(t)
	if err != nil {
		return labels, nil, err
	}

	rows := crossfit.RowIndices(t.Len())
	if labels.Weights != nil {
		rows = slices.DeleteFunc(rows, func(row int) bool { return labels.Weights[row] == 0 })
		if len(rows) < t.Len() {
			notes.addf("The weight %q is 0 in %d of %d rows, which are excluded.", p.WeightName, t.Len()-len(rows), t.Len())
		}
	}
	rows = slices.DeleteFunc(rows, func(row int) bool {
		return !slices.ContainsFunc(labels.Targets, func(target Target) bool { return !math.IsNaN(target.Values[row]) })
	})
	for j := range labels.Targets {
		target := &labels.Targets[j]
		target.Values = crossfit.SelectRows(target.Values, rows)
		target.Errors = crossfit.SelectRows(target.Errors, rows)
		if err := target.checkLearnable(); err != nil {
			return labels, nil, fmt.Errorf("%s: %w", t.Path(), err)
		}
	}
	if labels.Weights = crossfit.SelectRows(labels.Weights, rows); labels.Weights != nil {
		normalizeWeights(labels.Weights)
	}
	return labels, rows, nil
}

// fitTargetColumn finds a target's customary sentinels, and returns a [SentinelError] for any other.
func fitTargetColumn(t *table.Table, name string, missing []float64, keepWild bool, notes *noteList) (
	TargetColumn, error,
) {
	target := TargetColumn{Name: name, KeepWild: keepWild}
	values, err := readNamedValues(t, name, missing)
	if err != nil {
		return target, err
	}
	if count := len(values) - len(dropMissing(values)); count > 0 {
		notes.addf("The target %q is missing in %d of %d rows, which are excluded for that target.", name, count, t.Len())
	}
	if keepWild {
		return target, nil
	}
	target.Sentinels = findSentinels(values)
	counts := make([]int, len(target.Sentinels))
	for i := range counts {
		counts[i] = maskValues(values, target.Sentinels[i:i+1])
	}
	for i, sentinel := range target.Sentinels {
		if isAmbiguousSentinel(sentinel) {
			others := dropMissing(values)
			return target, &SentinelError{
				Path: t.Path(), Column: name, Value: sentinel, Count: counts[i],
				Low: slices.Min(others), High: slices.Max(others),
			}
		}
		notes.addf("The target %q is %s, which means missing, in %d of %d rows. They are excluded for that target.",
			name, formatNumber(sentinel), counts[i], t.Len())
	}
	return target, nil
}

func (t Target) checkLearnable() error {
	values := dropMissing(t.Values)
	if len(values) < MinRows {
		return fmt.Errorf("the target %q has %d usable rows, and %d are needed: "+
			"a 90%% interval needs 9 calibration rows, and others must train", t.Name, len(values), MinRows)
	}
	if len(sortDistinct(values)) == 1 {
		return fmt.Errorf("the target %q is %v in every row, so there is nothing to predict: name another column",
			t.Name, values[0])
	}
	if _, sd := stat.PopMeanStdDev(values, nil); sd == 0 || !isFinite(sd) {
		return fmt.Errorf("the target %q has values such as %v, whose squares are beyond float64: change its unit",
			t.Name, slices.Max(values))
	}
	return nil
}

// computeNormalScores maps each target's mid-ranks to Gaussian quantiles, and standardises them. NaNs stay NaN.
func (l Labels) computeNormalScores() (scores [][]float64) {
	for _, target := range l.Targets {
		sorted := slices.Sorted(slices.Values(dropMissing(target.Values)))
		y := slices.Clone(target.Values)
		for row, v := range y {
			if !math.IsNaN(v) {
				start, _ := slices.BinarySearch(sorted, v)
				end := sort.Search(len(sorted), func(i int) bool { return sorted[i] > v })
				y[row] = distuv.UnitNormal.Quantile(float64(start+end) / float64(2*len(sorted)))
			}
		}
		mean, sd := stat.PopMeanStdDev(dropMissing(y), nil)
		floats.AddConst(-mean, y)
		floats.Scale(1/sd, y)
		scores = append(scores, y)
	}
	return scores
}
