package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/model"
)

// metrics holds each test row's contribution to a score. nll is nil for a model without a predictive distribution.
type metrics struct {
	squaredError, nll, intervalScore, coveragePercent []float64
	cpuSeconds                                        float64
}

func (p prediction) computeMetrics() metrics {
	m := metrics{cpuSeconds: p.CPUSeconds}
	for row, y := range p.y {
		excess := max(p.Lower[row]-y, 0) + max(y-p.Upper[row], 0)
		coveragePercent := 0.0
		if excess == 0 {
			coveragePercent = 100
		}
		m.squaredError = append(m.squaredError, (y-p.Mean[row])*(y-p.Mean[row]))
		m.intervalScore = append(m.intervalScore, p.Upper[row]-p.Lower[row]+2/(1-model.DefaultLevel)*excess)
		m.coveragePercent = append(m.coveragePercent, coveragePercent)
	}
	for _, logDensity := range p.logDensity {
		m.nll = append(m.nll, -logDensity)
	}
	return m
}

func (m metrics) String() string {
	return fmt.Sprintf("RMSE %.4g, NLL %.3f, interval score %.4g, coverage %.1f%%, %.1f CPU s",
		math.Sqrt(stat.Mean(m.squaredError, nil)), stat.Mean(m.nll, nil), stat.Mean(m.intervalScore, nil),
		stat.Mean(m.coveragePercent, nil), m.cpuSeconds)
}

// result holds one model's predictions for each split of one set.
type result struct {
	setName, modelName string
	splits             []prediction
}

func tabulateResults(results []result) figure.Table {
	t := figure.Table{Header: []string{
		"Set", "Model", "Splits", "RMSE", "NLL", "90% interval score", "Coverage, %", "By fifth of the mean, %", "CPU s",
	}}
	for _, r := range results {
		var rmse, cpuSeconds []float64
		var nll, intervalScore, coverage [][]float64
		for _, p := range r.splits {
			m := p.computeMetrics()
			rmse = append(rmse, math.Sqrt(stat.Mean(m.squaredError, nil)))
			cpuSeconds = append(cpuSeconds, m.cpuSeconds)
			nll = append(nll, m.nll)
			intervalScore = append(intervalScore, m.intervalScore)
			coverage = append(coverage, m.coveragePercent)
		}
		t.Rows = append(t.Rows, []string{
			r.setName, r.modelName, strconv.Itoa(len(r.splits)), fmt.Sprintf("%.4g", stat.Mean(rmse, nil)),
			formatMean("%.3f ± %.3f", nll), formatMean("%.4g ± %.3g", intervalScore), formatMean("%.1f ± %.1f", coverage),
			formatCoverageByFifth(r.splits), fmt.Sprintf("%.1f", stat.Mean(cpuSeconds, nil)),
		})
	}
	return t
}

// formatMean formats the mean and its standard error: over the splits, or over the rows if there is one split.
func formatMean(format string, valuesBySplit [][]float64) string {
	values := valuesBySplit[0]
	if values == nil {
		return ""
	}
	if len(valuesBySplit) > 1 {
		values = nil
		for _, split := range valuesBySplit {
			values = append(values, stat.Mean(split, nil))
		}
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return fmt.Sprintf(format, mean, stat.StdErr(sd, float64(len(values))))
}

// formatCoverageByFifth pools the rows of all splits, and formats their coverage in each fifth of the predicted mean.
func formatCoverageByFifth(splits []prediction) string {
	const binCount = 5
	var means, coverage []float64
	for _, p := range splits {
		means = slices.Concat(means, p.Mean)
		coverage = slices.Concat(coverage, p.computeMetrics().coveragePercent)
	}
	order := make([]int, len(means))
	floats.ArgsortStable(means, order)
	var bins [binCount][]float64
	for rank, row := range order {
		bin := rank * binCount / len(order)
		bins[bin] = append(bins[bin], coverage[row])
	}
	var fields []string
	for _, bin := range bins {
		fields = append(fields, fmt.Sprintf("%.0f", stat.Mean(bin, nil)))
	}
	return strings.Join(fields, " ")
}
