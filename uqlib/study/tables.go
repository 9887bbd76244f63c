package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Formats of the metrics in tables. The paper gives four decimals.
const (
	tableFormat = "%.4f"
	mseFormat   = "%.5f"
)

// formatMetric returns an empty string for NaN.
func formatMetric(format string, value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func formatBool(value bool) string {
	if value {
		return "yes"
	}
	return "no"
}

func formatRange(format string, lower, upper float64) string {
	return fmt.Sprintf(format+" to "+format, lower, upper)
}

func formatSigma(s Summary) string {
	return fmt.Sprintf(tableFormat+" ± "+tableFormat, s.SigmaMean, s.SigmaStd)
}

func formatTolerance(s Summary) string { return cmp.Or(strings.Join(s.OutsideBands(), "; "), "yes") }

// tableColumn formats one column for rows of type T.
type tableColumn[T any] struct {
	header string
	format func(T) string
}

// summarized is a row type that embeds a [Summary].
type summarized interface{ summary() Summary }

func (s Summary) summary() Summary { return s }

// newPaperColumn returns a column that is empty unless the row is one of the paper's experiments.
func newPaperColumn[T summarized](header string, format func(ours, paper Summary) string) tableColumn[T] {
	return tableColumn[T]{header, func(row T) string {
		if paper, ok := row.summary().Paper(); ok {
			return format(row.summary(), paper)
		}
		return ""
	}}
}

func formatPaperMSE(_, paper Summary) string       { return formatMetric(tableFormat, paper.ValidationMSE) }
func formatPaperLoss(_, paper Summary) string      { return formatMetric(tableFormat, paper.ValidationLoss) }
func formatPaperSigmaMean(_, paper Summary) string { return formatMetric(tableFormat, paper.SigmaMean) }
func formatPaperVerdict(_, paper Summary) string   { return formatBool(paper.Calibrated) }

// newTable starts each row with its experiment's name and setting. It omits the columns that are empty in every row.
func newTable[T summarized](title string, rows []T, settings []string, columns ...tableColumn[T]) figure.Table {
	t := figure.Table{Title: title, Header: []string{"Method", "Data, noise", "σ_y"}}
	for i, row := range rows {
		s := row.summary()
		t.Rows = append(t.Rows, []string{s.LabelMethod(settings[i]), s.Design(), fmt.Sprint(s.SigmaY)})
	}
	for _, column := range columns {
		if !slices.ContainsFunc(rows, func(row T) bool { return column.format(row) != "" }) {
			continue
		}
		t.Header = append(t.Header, column.header)
		for i, row := range rows {
			t.Rows[i] = append(t.Rows[i], column.format(row))
		}
	}
	return t
}

func selectNoiseLevel[T summarized](rows []T, sigmaY float64) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return row.summary().SigmaY != sigmaY })
}

// describeLossUnits returns a sentence for the title of a table with losses that the paper's recipe did not give.
func describeLossUnits[T summarized](rows []T) string {
	if slices.ContainsFunc(rows, func(row T) bool { return row.summary().Recipe == train.Recommended }) {
		return ". The recommended recipe's loss is on standardised labels, and not comparable with the paper's"
	}
	return ""
}

// LossTable returns the final validation MSE and loss at one noise level. The paper's Table 1 is for σ_y = 0.01 and
// its Table 2 for 0.1. In every table, the paper's values appear only beside its own experiments.
func LossTable(summaries []Summary, sigmaY float64) figure.Table {
	summaries = selectNoiseLevel(summaries, sigmaY)
	title := fmt.Sprintf("The first member's validation MSE and loss after the last epoch, at σ_y = %v", sigmaY)
	return newTable(title+describeLossUnits(summaries), summaries, labelRuns(summaries), []tableColumn[Summary]{
		{"MSE", func(s Summary) string { return formatMetric(mseFormat, s.ValidationMSE) }},
		newPaperColumn[Summary]("Paper's MSE", formatPaperMSE),
		{"Loss", func(s Summary) string { return formatMetric(tableFormat, s.ValidationLoss) }},
		newPaperColumn[Summary]("Paper's loss", formatPaperLoss),
	}...)
}

// SigmaTable returns the means and standard deviations of Figure 2.
func SigmaTable(summaries []Summary) figure.Table {
	return newTable("Pooled σ_al on the test set", summaries, labelRuns(summaries), []tableColumn[Summary]{
		{"Mean ± std", formatSigma},
		newPaperColumn[Summary]("Paper's", func(_, paper Summary) string { return formatSigma(paper) }),
		{"Calibrated", func(s Summary) string { return formatBool(s.Calibrated) }},
		newPaperColumn[Summary]("In the paper", formatPaperVerdict),
		newPaperColumn[Summary]("Within tolerance", func(ours, _ Summary) string { return formatTolerance(ours) }),
	}...)
}

func listSettings(medians []Median) (settings []string) {
	for _, m := range medians {
		settings = append(settings, m.Setting)
	}
	return settings
}

// MedianLossTable is [LossTable] with the median and range over seeds.
func MedianLossTable(medians []Median, sigmaY float64) figure.Table {
	medians = selectNoiseLevel(medians, sigmaY)
	title := fmt.Sprintf("The first member's final validation MSE and loss over seeds, at σ_y = %v", sigmaY)
	return newTable(title+describeLossUnits(medians), medians, listSettings(medians), []tableColumn[Median]{
		{"Seeds", func(m Median) string { return fmt.Sprint(m.SeedCount) }},
		{"Median MSE", func(m Median) string { return formatMetric(mseFormat, m.ValidationMSE) }},
		{"MSE range", func(m Median) string { return formatRange(mseFormat, m.Min.ValidationMSE, m.Max.ValidationMSE) }},
		newPaperColumn[Median]("Paper's MSE", formatPaperMSE),
		{"Median loss", func(m Median) string { return formatMetric(tableFormat, m.ValidationLoss) }},
		{"Loss range", func(m Median) string { return formatRange("%.3f", m.Min.ValidationLoss, m.Max.ValidationLoss) }},
		newPaperColumn[Median]("Paper's loss", formatPaperLoss),
	}...)
}

// MedianSigmaTable is [SigmaTable] with the median and range over seeds. The tolerances apply to the medians.
func MedianSigmaTable(medians []Median) figure.Table {
	return newTable("Mean σ_al on the test set over seeds", medians, listSettings(medians), []tableColumn[Median]{
		{"Median", func(m Median) string { return formatMetric(tableFormat, m.SigmaMean) }},
		{"Range", func(m Median) string { return formatRange(tableFormat, m.Min.SigmaMean, m.Max.SigmaMean) }},
		newPaperColumn[Median]("Paper's", formatPaperSigmaMean),
		{"Calibrated seeds", func(m Median) string { return fmt.Sprintf("%d of %d", m.CalibratedCount, m.SeedCount) }},
		newPaperColumn[Median]("In the paper", formatPaperVerdict),
		newPaperColumn[Median]("Medians within tolerance", func(ours, _ Summary) string { return formatTolerance(ours) }),
	}...)
}

// TruthTable compares each run's σ_al with the true σ, and gives its errors and the coverage of its intervals.
func TruthTable(results []Result) figure.Table {
	settings := labelRuns(SummariesOf(results))
	return newTable("Root-mean-square σ_al against the true σ", results, settings, []tableColumn[Result]{
		{"σ_al", func(r Result) string { return formatMetric(tableFormat, r.SigmaRMS) }},
		{"True σ", func(r Result) string { return formatMetric(tableFormat, r.SigmaTrueRMS) }},
		{"Ratio", func(r Result) string { return formatMetric("%.3f", r.SigmaRMS/r.SigmaTrueRMS) }},
		{"Network's error", func(r Result) string { return formatMetric(tableFormat, r.ModelRMSE) }},
		{"RMSE", func(r Result) string { return formatMetric(tableFormat, r.RMSE) }},
		{"90% coverage", func(r Result) string { return formatMetric("%.1f%%", 100*r.Coverage90) }},
	}...)
}

// DesiderataTable returns the verdicts by design, each method's followed by its total.
func DesiderataTable(verdicts []Verdict) figure.Table {
	t := figure.Table{
		Title:  "The three desiderata",
		Header: []string{"Method", "Data, noise", "(i) Scales", "Slope", "(ii) Calibrated", "(iii) Both hold"},
	}
	for _, v := range verdicts {
		addRow := func(label string, d Design) {
			t.Rows = append(t.Rows, []string{
				Name{Method: v.Method}.LabelMethod(v.Setting), label, formatBool(d.Scales), formatMetric("%.2f", d.Slope),
				fmt.Sprintf("%d of %d", d.Calibrated, d.Cells), formatBool(d.Scales && d.Calibrated == d.Cells),
			})
		}
		for _, d := range v.Designs {
			addRow(Name{Data: d.Data, Inject: d.Inject}.Design(), d)
		}
		addRow("all", Design{Scales: v.Scales, Slope: math.NaN(), Calibrated: v.Calibrated, Cells: v.Cells})
	}
	return t
}
