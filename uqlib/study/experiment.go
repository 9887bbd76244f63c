package study

import (
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/group"
)

// Experiment is the summaries that differ only in their seed.
type Experiment struct {
	Name
	// Setting labels the settings that vary among all the summaries, as in "paper, 1000 rows". It may be empty.
	Setting string
	// Indices holds the index of one summary for each seed.
	Indices []int
}

// GroupByExperiment groups summaries in the order of first appearance. A summary that is listed twice counts once.
func GroupByExperiment(summaries []Summary) (experiments []Experiment) {
	settings := labelSettings(summaries)
	indices := make([]int, len(summaries))
	for i := range indices {
		indices[i] = i
	}
	identify := func(i int) [2]string { return [2]string{summaries[i].String(), settings[i]} }
	for _, ofExperiment := range group.By(indices, identify) {
		experiments = append(experiments, Experiment{
			Name:    summaries[ofExperiment[0]].Name,
			Setting: settings[ofExperiment[0]],
			Indices: group.Distinct(ofExperiment, func(i int) uint64 { return summaries[i].Seed }),
		})
	}
	return experiments
}

// settingLabelers lists the settings. Each is labelled if it varies among the summaries of one scope.
var settingLabelers = []struct{ scope, label func(Summary) string }{
	{func(Summary) string { return "" }, func(s Summary) string { return string(s.Recipe) }},
	{scopeByData, func(s Summary) string { return fmt.Sprint(s.TrainRows, " rows") }},
	{scopeByMethod, func(s Summary) string { return fmt.Sprint("K = ", s.Members) }},
	{scopeByMethod, func(s Summary) string { return fmt.Sprint(s.Epochs, " epochs") }},
	{scopeByMethod, func(s Summary) string { return labelVariant(s.MethodVariant) }},
	{scopeByData, func(s Summary) string { return labelVariant(s.DataVariant) }},
}

func scopeByData(s Summary) string   { return fmt.Sprint(s.Design(), " ", s.Recipe) }
func scopeByMethod(s Summary) string { return fmt.Sprint(s.Method, " ", s.Recipe) }

func labelVariant(variant string) string {
	if variant == "" {
		return ""
	}
	return "variant " + variant
}

// labelSettings returns a label for each summary, so that those with equal names and labels are one experiment.
func labelSettings(summaries []Summary) []string {
	labels := make([]string, len(summaries))
	for _, labeler := range settingLabelers {
		varies := func(inScope []Summary) bool { return len(group.By(inScope, labeler.label)) > 1 }
		if slices.ContainsFunc(group.By(summaries, labeler.scope), varies) {
			for i, s := range summaries {
				labels[i] = JoinLabels(labels[i], labeler.label(s))
			}
		}
	}
	// Runs can differ in something that no setting records, such as the backend. They are numbered, not dropped.
	type runID struct {
		name  Name
		label string
		seed  uint64
	}
	seenMetrics := map[runID][]string{}
	for i, s := range summaries {
		id := runID{s.Name, labels[i], s.Seed}
		metrics := fmt.Sprintf(metricFormat, []float64{s.ValidationMSE, s.ValidationLoss, s.SigmaMean, s.SigmaStd})
		if !slices.Contains(seenMetrics[id], metrics) {
			seenMetrics[id] = append(seenMetrics[id], metrics)
		}
		if index := slices.Index(seenMetrics[id], metrics); index > 0 {
			labels[i] = JoinLabels(labels[i], fmt.Sprint("repeat ", index+1))
		}
	}
	return labels
}

// labelRuns is labelSettings, with the seeds if an experiment has several.
func labelRuns(summaries []Summary) []string {
	labels := labelSettings(summaries)
	if slices.ContainsFunc(GroupByExperiment(summaries), func(e Experiment) bool { return len(e.Indices) > 1 }) {
		for i, s := range summaries {
			labels[i] = JoinLabels(labels[i], fmt.Sprint("seed ", s.Seed))
		}
	}
	return labels
}
