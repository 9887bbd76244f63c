package study

import (
	"slices"

	"github.com/deepuq/deepuq/notebooks/sweeps"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/train"
)

// shippedSeedCount is the number of seeds, from 0, whose evidential networks ship with the library.
const shippedSeedCount = 10

// TenSeedCells returns [PaperCells], then the 12 DER experiments for each of the seeds 1 to 9, so that every
// experiment has ten networks. All 132 runs ship with the library.
func TenSeedCells() []Cell {
	cells := PaperCells()
	grid := Grid{Methods: []method.Method{method.Evidential{}}}
	for seed := uint64(1); seed < shippedSeedCount; seed++ {
		grid.Seeds = append(grid.Seeds, seed)
	}
	return append(cells, grid.Cells(Cell{Recipe: train.Paper})...)
}

// Median summarises an experiment over its seeds.
type Median struct {
	// Summary holds the median of each metric, and the calibration criterion applied to those medians.
	Summary
	// Setting is that of the [Experiment].
	Setting string
	// Min and Max hold the extremes of each metric.
	Min, Max Summary
	// CalibratedCount counts the seeds that meet the calibration criterion.
	SeedCount, CalibratedCount int
}

// Medians returns an entry for each experiment among the summaries.
func Medians(summaries []Summary) (medians []Median) {
	for _, experiment := range GroupByExperiment(summaries) {
		identity := Summary{Name: experiment.Name, Settings: summaries[experiment.Indices[0]].Settings}
		count := len(experiment.Indices)
		m := Median{Summary: identity, Setting: experiment.Setting, Min: identity, Max: identity, SeedCount: count}
		for _, metric := range []func(*Summary) *float64{
			func(s *Summary) *float64 { return &s.ValidationMSE },
			func(s *Summary) *float64 { return &s.ValidationLoss },
			func(s *Summary) *float64 { return &s.SigmaMean },
			func(s *Summary) *float64 { return &s.SigmaStd },
		} {
			var values []float64
			for _, i := range experiment.Indices {
				values = append(values, *metric(&summaries[i]))
			}
			slices.Sort(values)
			*metric(&m.Summary) = (values[(count-1)/2] + values[count/2]) / 2
			*metric(&m.Min), *metric(&m.Max) = values[0], values[count-1]
		}
		m.Calibrated = m.meetsCalibrationCriterion()
		for _, i := range experiment.Indices {
			if summaries[i].Calibrated {
				m.CalibratedCount++
			}
		}
		medians = append(medians, m)
	}
	return medians
}

// TenSeedMedians is [Medians] for the runs of [TenSeedCells]. The ensembles ship for seed 0 only, so their
// seeds 1 to 4 are taken from the saved results of notebooks/sweeps/seeds.yaml.
func TenSeedMedians(runs []*Run) []Median {
	own := Summaries(runs)
	all := slices.Clone(own)
	for _, saved := range mustParseSummaries(sweeps.SeedsCSV) {
		isSameExperiment := func(s Summary) bool { return s.Name == saved.Name && s.Settings == saved.Settings }
		isSameRun := func(s Summary) bool { return isSameExperiment(s) && s.Seed == saved.Seed }
		if slices.ContainsFunc(own, isSameExperiment) && !slices.ContainsFunc(own, isSameRun) {
			all = append(all, saved)
		}
	}
	return Medians(all)
}
