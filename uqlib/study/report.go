package study

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/report"
)

// WriteReport writes results.csv and the paper's figures and tables. With view.PoolSeeds, those figures and tables
// show only the first run's seed, and files whose names end in "_seeds" show Figure 2 and the tables over all seeds.
// It returns a warning for each figure that cannot be drawn.
func WriteReport(ctx context.Context, directory string, runs []*Run, view View) (warnings []string, err error) {
	if len(runs) == 0 {
		return nil, errors.New("a report needs at least one run")
	}
	results, err := Results(ctx, runs)
	if err != nil {
		return nil, err
	}
	contents, err := NewReportContents(results)
	if err != nil {
		return nil, err
	}
	seed := results[0].Seed
	if view.PoolSeeds {
		medians := TenSeedMedians(runs)
		contents.Tables["table1_seeds"] = MedianLossTable(medians, lowNoise)
		contents.Tables["table2_seeds"] = MedianLossTable(medians, highNoise)
		contents.Tables["sigma_seeds"] = MedianSigmaTable(medians)
		if contents.Figures["figure2_seeds"], err = Figure2(ctx, runs, view); err != nil {
			return nil, err
		}
		view.PoolSeeds = false
		runs = slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Model.Plan.Seed != seed })
		results = slices.DeleteFunc(results, func(r Result) bool { return r.Seed != seed })
	}
	summaries := SummariesOf(results)
	contents.Tables["table1"] = LossTable(summaries, lowNoise)
	contents.Tables["table2"] = LossTable(summaries, highNoise)
	contents.Tables["sigma"] = SigmaTable(summaries)
	contents.Tables["desiderata"] = DesiderataTable(Desiderata(summaries))
	contents.Tables["truth"] = TruthTable(results)
	if contents.Figures["figure1"], err = Figure1(highNoise, seed); err != nil {
		return nil, err
	}
	if contents.Figures["figure2"], err = Figure2(ctx, runs, view); err != nil {
		return nil, err
	}
	return report.WriteDirectory(directory, contents)
}

// NewReportContents returns a report that has results.csv, and empty maps for tables and figures.
func NewReportContents(results []Result) (report.Contents, error) {
	var csv bytes.Buffer
	err := WriteCSV(&csv, results)
	return report.Contents{
		Files:   map[string][]byte{"results.csv": csv.Bytes()},
		Tables:  map[string]figure.Table{},
		Figures: map[string]figure.Figure{},
	}, err
}
