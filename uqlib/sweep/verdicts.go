package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/internal/group"
	"github.com/deepuq/deepuq/uqlib/study"
)

// Claim is one of the paper's desiderata; see [study.Verdict].
type Claim string

// The claims.
const (
	Scales     Claim = "(i) scales"
	Calibrated Claim = "(ii) calibrated"
	Everywhere Claim = "(iii) both, everywhere"
)

// Frequency says for how many seeds a claim holds.
type Frequency struct {
	Claim Claim
	// Name has a SigmaY only for Calibrated, and neither Data nor Inject for Everywhere.
	study.Name
	// Setting is that of the [study.Experiment].
	Setting string
	// Seeds counts those that have a result for every experiment that the claim covers.
	Held, Seeds int
	// InPaper reports that those experiments are the paper's, with its recipe. HeldInPaper is then its verdict.
	InPaper, HeldInPaper bool
}

// Interval returns the 95% Clopper-Pearson interval for the probability that the claim holds with a new seed.
func (f Frequency) Interval() (lower, upper float64) {
	const tailProbability = 0.025
	held, failed := float64(f.Held), float64(f.Seeds-f.Held)
	lower, upper = 0, 1
	if held > 0 {
		lower = distuv.Beta{Alpha: held, Beta: failed + 1}.Quantile(tailProbability)
	}
	if failed > 0 {
		upper = distuv.Beta{Alpha: held + 1, Beta: failed}.Quantile(1 - tailProbability)
	}
	return lower, upper
}

// Frequencies evaluates the paper's criteria for each seed, and counts. Each method and setting gets [Scales] for
// each design with several noise levels, [Calibrated] for each experiment, and [Everywhere] if all have several.
func Frequencies(results []study.Result) (frequencies []Frequency) {
	summaries := study.SummariesOf(results)
	identifySetting := func(e study.Experiment) [2]string { return [2]string{e.Method, e.Setting} }
	for _, ofSetting := range group.By(study.GroupByExperiment(summaries), identifySetting) {
		addFrequency := func(claim Claim, name study.Name, experiments []study.Experiment) {
			f := countSeeds(claim, experiments, summaries)
			f.Name = name
			frequencies = append(frequencies, f)
		}
		allHaveSeveralLevels := true
		for _, levels := range group.By(ofSetting, study.Experiment.Design) {
			slices.SortFunc(levels, func(a, b study.Experiment) int { return cmp.Compare(a.SigmaY, b.SigmaY) })
			if len(levels) > 1 {
				addFrequency(Scales, study.Name{Method: levels[0].Method, Data: levels[0].Data, Inject: levels[0].Inject}, levels)
			} else {
				allHaveSeveralLevels = false
			}
			for i, experiment := range levels {
				addFrequency(Calibrated, experiment.Name, levels[i:i+1])
			}
		}
		if allHaveSeveralLevels {
			addFrequency(Everywhere, study.Name{Method: ofSetting[0].Method}, ofSetting)
		}
	}
	return frequencies
}

// countSeeds evaluates claim on the experiments, whose indices refer to summaries.
func countSeeds(claim Claim, experiments []study.Experiment, summaries []study.Summary) Frequency {
	f := Frequency{Claim: claim, Setting: experiments[0].Setting}
	bySeed := map[uint64][]study.Summary{}
	var inPaper []study.Summary
	for _, experiment := range experiments {
		for _, i := range experiment.Indices {
			bySeed[summaries[i].Seed] = append(bySeed[summaries[i].Seed], summaries[i])
		}
		if paper, ok := summaries[experiment.Indices[0]].Paper(); ok {
			inPaper = append(inPaper, paper)
		}
	}
	f.InPaper = len(inPaper) == len(experiments)
	f.HeldInPaper = f.InPaper && claim.holdsFor(inPaper)
	for _, ofSeed := range bySeed {
		if len(ofSeed) == len(experiments) {
			f.Seeds++
			if claim.holdsFor(ofSeed) {
				f.Held++
			}
		}
	}
	return f
}

// holdsFor takes the summaries of one method, setting and seed.
func (c Claim) holdsFor(summaries []study.Summary) bool {
	verdict := study.Desiderata(summaries)[0]
	switch c {
	case Scales:
		return verdict.Scales
	case Calibrated:
		return verdict.Calibrated == verdict.Cells
	}
	return verdict.Everywhere
}

// VerdictTable returns the frequencies beside the paper's verdicts.
func VerdictTable(frequencies []Frequency) figure.Table {
	t := figure.Table{
		Title:  "How often each verdict holds over seeds",
		Header: []string{"Method", "Verdict", "Where", "Holds for", "95% interval", "In the paper"},
	}
	for _, f := range frequencies {
		lower, upper := f.Interval()
		t.Rows = append(t.Rows, []string{
			f.LabelMethod(f.Setting), string(f.Claim), f.labelScope(), fmt.Sprintf("%d of %d", f.Held, f.Seeds),
			fmt.Sprintf("%.0f–%.0f%%", 100*lower, 100*upper), f.formatPaperVerdict(),
		})
	}
	return t
}

// labelScope names the experiments that the claim covers.
func (f Frequency) labelScope() string {
	switch f.Claim {
	case Scales:
		return f.Design()
	case Calibrated:
		return study.JoinLabels(f.Design(), labelNoiseLevel(f.Name))
	}
	return "all"
}

func labelNoiseLevel(n study.Name) string { return fmt.Sprint("σ_y = ", n.SigmaY) }

func (f Frequency) formatPaperVerdict() string {
	switch {
	case !f.InPaper:
		return ""
	case f.HeldInPaper:
		return "yes"
	}
	return "no"
}
