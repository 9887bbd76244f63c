package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/uqlib/figure"
)

const (
	// nominalCoverage is the level of Scores.Coverage90.
	nominalCoverage = 0.9
	// outsideMark follows an estimate that lies outside its bootstrap interval.
	outsideMark = "†"
	outsideNote = outsideMark + " The estimate lies outside its own interval. That is a bias of the bootstrap, " +
		"not of the model: the score is built from distances or ranks, which noise shifts, and resampling adds noise " +
		"to that of the rows. A calibration error or ENCE below its interval is no larger than sampling noise."
)

// Table lists every score with its 95% bootstrap interval. note explains any estimate that lies outside its interval,
// and is otherwise empty. It is not safe for concurrent use.
func (r *Report) Table() (table figure.Table, note string, err error) {
	if r.intervals == nil {
		intervals, err := r.evaluation.Bootstrap(nil)
		if err != nil {
			return table, "", err
		}
		r.intervals = &intervals
	}
	table.Header = []string{"Score", "Estimate", "95% lower", "95% upper"}
	lower, upper := r.intervals.Lower.List(), r.intervals.Upper.List()
	for i, entry := range r.List() {
		format := selectFormat(entry.Value, lower[i].Value, upper[i].Value)
		row := []string{entry.Name, format(entry.Value), format(lower[i].Value), format(upper[i].Value)}
		if entry.Value < lower[i].Value && row[1] != row[2] || entry.Value > upper[i].Value && row[1] != row[3] {
			row[0] += " " + outsideMark
			note = outsideNote
		}
		table.Rows = append(table.Rows, row)
	}
	if r.IntervalCoverage != nil {
		table.Rows = append(table.Rows, []string{"Coverage of lower to upper", formatCoverage(*r.IntervalCoverage)})
	}
	return table, note, nil
}

// selectFormat returns one format for related values, which gives the largest of them four significant digits.
func selectFormat(values ...float64) func(float64) string {
	const digits, minPlainExponent, maxPlainExponent = 4, -4, 8
	exponent := 0
	if magnitude := max(slices.Max(values), -slices.Min(values)); magnitude > 0 {
		exponent = int(math.Floor(math.Log10(magnitude)))
	}
	return func(value float64) string {
		if exponent < minPlainExponent || exponent > maxPlainExponent {
			return strconv.FormatFloat(value, 'e', digits-1, 64)
		}
		return strconv.FormatFloat(value, 'f', max(digits-1-exponent, 0), 64)
	}
}

func formatCoverage(coverage float64) string { return fmt.Sprintf("%.4f", coverage) }

// computeCoverageMargin returns two standard errors of the coverage of calibrated intervals on rowCount rows.
func computeCoverageMargin(rowCount int) float64 {
	return 2 * math.Sqrt(nominalCoverage*(1-nominalCoverage)/float64(rowCount))
}

// BinTable lists the main scores of each bin.
func (r *Report) BinTable() figure.Table {
	table := figure.Table{Header: []string{r.By, "Rows", "Bias", "RMSE", "RMS σ", "NLL", "CRPS", "90% coverage"}}
	for _, bin := range r.Bins {
		format := selectFormat(bin.RMSE, bin.Sharpness)
		table.Rows = append(table.Rows, []string{
			bin.Label, strconv.Itoa(bin.Rows), format(bin.Bias), format(bin.RMSE), format(bin.Sharpness),
			fmt.Sprintf("%.3f", bin.NLL), format(bin.CRPS),
			fmt.Sprintf("%.3f ± %.3f", bin.Coverage90, computeCoverageMargin(bin.Rows)),
		})
	}
	return table
}

const binNote = "Bias is the mean of prediction − value. The ± is what chance alone gives in a bin of that size."

// Verdict states whether the central 90% intervals have their nominal coverage, within two standard errors.
func (r *Report) Verdict() string {
	subject := "Mean ± 1.645 σ holds"
	tooNarrow, tooWide := "σ is too small", "σ is too large for most rows"
	if r.predictions.IsMixture {
		subject = "The central 90% intervals hold"
		tooNarrow, tooWide = "they are too narrow", "they are too wide"
	}
	margin := computeCoverageMargin(r.Rows)
	conclusion := "which agrees with 90%"
	if r.Coverage90 < nominalCoverage-margin {
		conclusion = "so " + tooNarrow
	} else if r.Coverage90 > nominalCoverage+margin {
		conclusion = "so " + tooWide
	}
	verdict := fmt.Sprintf("%s %.1f%% of the %d rows, %s (chance alone gives ± %.1f%%).",
		subject, 100*r.Coverage90, r.Rows, conclusion, 100*margin)
	if !r.predictions.IsMixture && r.IntervalCoverage != nil && math.Abs(*r.IntervalCoverage-r.Coverage90) > margin {
		verdict += fmt.Sprintf(" The intervals from lower to upper hold %.1f%%, so they have another level, "+
			"or the distribution is not Gaussian.", 100**r.IntervalCoverage)
	}
	return verdict
}

// Markdown returns the tables, their notes and the verdict.
func (r *Report) Markdown() (string, error) {
	table, note, err := r.Table()
	if err != nil {
		return "", err
	}
	paragraphs := []string{strings.TrimSpace(table.Markdown())}
	if note != "" {
		paragraphs = append(paragraphs, note)
	}
	if r.Bins != nil {
		paragraphs = append(paragraphs, strings.TrimSpace(r.BinTable().Markdown()), binNote)
	}
	return strings.Join(append(paragraphs, r.Verdict()), "\n\n") + "\n", nil
}
