package sweep

import (
	"fmt"

	"github.com/deepuq/deepuq/uqlib/report"
	"github.com/deepuq/deepuq/uqlib/study"
)

// FailuresFileName is the file of a report that lists the runs without a result, if there are any.
const FailuresFileName = "failures.txt"

// WriteReport writes results.csv, the verdicts, four figures and the failures. It returns a warning for each figure
// that cannot be drawn, as for a grid with more rows than fit a page.
func WriteReport(directory string, outcome Outcome) (warnings []string, err error) {
	contents, err := study.NewReportContents(outcome.Results)
	if err != nil {
		return nil, err
	}
	var failures []byte
	for _, failure := range outcome.Failures {
		failures = fmt.Appendln(failures, failure)
	}
	contents.Files[FailuresFileName] = failures
	frequencies := Frequencies(outcome.Results)
	contents.Tables["verdicts"] = VerdictTable(frequencies)
	contents.Figures["verdicts"] = VerdictFigure(frequencies)
	contents.Figures["sigma"] = Spread(outcome.Results, SigmaRatio)
	contents.Figures["truth"] = Spread(outcome.Results, TruthRatio)
	contents.Figures["coverage"] = Spread(outcome.Results, Coverage)
	return report.WriteDirectory(directory, contents)
}
