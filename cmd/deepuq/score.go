package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/report"
)

func init() {
	addCommand[scoreCommand]("score", "Score any model's predictions against the true values.")
}

type scoreCommand struct {
	File     string      `arg:"" help:"Table with the true values, such as the output of deepuq predict."`
	Target   string      `required:"" help:"Column of the true values." placeholder:"COLUMN"`
	Model    string      `help:"Predict the table with this model, and score its whole distribution." placeholder:"FILE"`
	Mean     string      `default:"mean" help:"Column of the predicted means."`
	Sigma    string      `default:"sigma_total" help:"Column of the predicted standard deviations."`
	By       string      `help:"Also score in bins of this column." placeholder:"COLUMN"`
	Bins     int         `default:"5" help:"Number of bins of a column of numbers or dates."`
	Missing  numberList  `help:"Values of the target that mean missing." placeholder:"VALUE,..."`
	KeepWild bool        `help:"Score targets such as -9999 as real values."`
	JSON     bool        `help:"Print one JSON object."`
	Report   string      `help:"Also write the scores and plots as one HTML file." placeholder:"FILE"`
	Format   formatFlags `embed:""`
}

const maxBinCount = 100

// scoreInput holds the rows that have a value of the target.
type scoreInput struct {
	targetName   string
	y            []float64
	predictions  predict.Predictions
	lower, upper []float64
	by           binColumn
	skippedCount int
}

func (s *scoreCommand) Run(c *console) error {
	if s.Bins < 1 || s.Bins > maxBinCount {
		return fmt.Errorf("--bins is %d: give 1 to %d", s.Bins, maxBinCount)
	}
	if s.Report != "" {
		if _, err := atomicfile.Resolve(s.Report, s.File, s.Model); err != nil {
			return err
		}
	}
	// The heap is a few large slices without pointers, so frequent collections are cheap and nearly halve its peak.
	const gcPercent = 25
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	input, err := s.readInput(c)
	if err != nil {
		return err
	}
	if len(input.y) == 0 {
		return fmt.Errorf("%s: the target %q is missing in every row: name another column", s.File, input.targetName)
	}
	if input.skippedCount > 0 {
		c.logf("The target %q is missing in %d of %d rows, which are not scored.",
			input.targetName, input.skippedCount, input.skippedCount+len(input.y))
	}
	if s.Model == "" && input.lower != nil {
		c.logf("Each row is scored as a Gaussian. To score the model's own distribution, pass --model.")
	}
	options := &report.Options{
		Title: fmt.Sprintf("Error bars on %s in %s", input.targetName, filepath.Base(s.File)),
		Lower: input.lower,
		Upper: input.upper,
		By:    input.by.name,
	}
	if options.Bins, err = input.by.makeBins(s.Bins); err != nil {
		return err
	}
	result, err := report.New(input.y, input.predictions, options)
	if err != nil {
		return fmt.Errorf("%s: %w", s.File, err)
	}
	return s.writeResult(c.out, result)
}

func (s *scoreCommand) writeResult(out io.Writer, result *report.Report) error {
	if s.Report != "" {
		if err := atomicfile.Write(s.Report, result.WriteHTML); err != nil {
			return err
		}
	}
	if s.JSON {
		return json.NewEncoder(out).Encode(result)
	}
	text, err := result.Markdown()
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, text)
	return err
}

func (s *scoreCommand) readInput(c *console) (scoreInput, error) {
	if s.Model == "" {
		return s.readPredictions(c)
	}
	if s.Mean != model.MeanColumn || s.Sigma != model.SigmaTotalColumn || s.Missing != nil || s.KeepWild {
		return scoreInput{}, errors.New("--mean, --sigma, --missing and --keep-wild do not apply with --model, " +
			"which predicts the table and reads its target as in the fit: remove them")
	}
	return s.predictWithModel(c)
}
