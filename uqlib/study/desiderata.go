package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/group"
)

// Verdict says how one method meets the paper's three desiderata.
type Verdict struct {
	Method string
	// Setting labels the settings and seeds that vary among the summaries. It may be empty.
	Setting string
	Designs []Design
	// Scales is desideratum (i): in every design, σ_al rises with the injected noise.
	Scales bool
	// Calibrated counts the experiments that meet (ii): their mean σ_al is within its standard deviation of σ_y.
	// Cells counts all of them.
	Calibrated, Cells int
	// Everywhere is (iii): both hold in every design.
	Everywhere bool
}

// Design is one kind of data under one injection, over the noise levels.
type Design struct {
	Data, Inject string
	// Scales needs at least two levels.
	Scales bool
	// Slope is that of mean σ_al against σ_y, ideally 1. It is NaN with one level.
	Slope             float64
	Calibrated, Cells int
}

// Desiderata returns a verdict for each method, setting and seed among the summaries.
func Desiderata(summaries []Summary) (verdicts []Verdict) {
	type labeledSummary struct {
		Summary
		setting string
	}
	labeled := make([]labeledSummary, len(summaries))
	for i, setting := range labelRuns(summaries) {
		labeled[i] = labeledSummary{summaries[i], setting}
	}
	identifySetting := func(s labeledSummary) [2]string { return [2]string{s.Method, s.setting} }
	for _, ofMethod := range group.By(labeled, identifySetting) {
		v := Verdict{Method: ofMethod[0].Method, Setting: ofMethod[0].setting, Scales: true}
		for _, ofDesign := range group.By(ofMethod, labeledSummary.Design) {
			var levels []Summary
			for _, s := range ofDesign {
				levels = append(levels, s.Summary)
			}
			design := evaluateCriteria(levels)
			v.Designs = append(v.Designs, design)
			v.Scales = v.Scales && design.Scales
			v.Calibrated += design.Calibrated
			v.Cells += design.Cells
		}
		v.Everywhere = v.Scales && v.Calibrated == v.Cells
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// evaluateCriteria takes the summaries of one design.
func evaluateCriteria(levels []Summary) Design {
	levels = group.Distinct(levels, func(s Summary) float64 { return s.SigmaY })
	slices.SortFunc(levels, func(a, b Summary) int { return cmp.Compare(a.SigmaY, b.SigmaY) })
	d := Design{Data: levels[0].Data, Inject: levels[0].Inject, Cells: len(levels), Slope: math.NaN()}
	var injected, predicted []float64
	isIncreasing := true
	for i, s := range levels {
		injected = append(injected, s.SigmaY)
		predicted = append(predicted, s.SigmaMean)
		isIncreasing = isIncreasing && (i == 0 || s.SigmaMean > predicted[i-1])
		if s.Calibrated {
			d.Calibrated++
		}
	}
	if len(levels) > 1 {
		_, d.Slope = stat.LinearRegression(injected, predicted, nil, false)
		d.Scales = isIncreasing
	}
	return d
}
