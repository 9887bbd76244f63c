package main

import (
	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/table"
)

func init() {
	addCommand[predictCommand]("predict", "Print a table's rows with a model's predictions and error bars.")
}

type predictCommand struct {
	Model     string      `arg:"" help:"File that deepuq fit wrote."`
	File      string      `arg:"" help:"Table with the model's input columns, in any order."`
	Level     float64     `default:"0.9" help:"Fraction of the values that lower and upper should cover."`
	Quantiles numberList  `help:"Probabilities of further quantiles, such as 0.05,0.5,0.95." placeholder:"P,..."`
	Samples   int         `help:"Number of random samples from each row's distribution." placeholder:"N"`
	Seed      uint64      `help:"Seed of the samples." placeholder:"S"`
	Out       string      `help:"A .csv, .tsv, .csv.gz or .parquet file (default: CSV on stdout)." placeholder:"FILE"`
	Format    formatFlags `embed:""`
}

func (p *predictCommand) Run(c *console) error {
	if err := score.CheckLevel(p.Level); err != nil {
		return err
	}
	m, err := model.Load(p.Model)
	if err != nil {
		return err
	}
	in, err := table.Open(p.File, p.Format.options())
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // Nothing was written.
	options := &model.PredictOptions{Level: p.Level, Quantiles: p.Quantiles, Samples: p.Samples, Seed: p.Seed}
	var summary model.WriteSummary
	err = p.writeOutput(c, func(out *table.Writer) (err error) {
		summary, err = m.WritePredictions(c.ctx, out, in, options)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range summary.Renamed {
		c.logf("A column of the input has the name of an output, so it is written as %q.", name)
	}
	if summary.MissingCount > 0 {
		c.logf("An input is missing in %d of %d rows. Their error bars allow for it.", summary.MissingCount, summary.RowCount)
	}
	if summary.OutsideCount > 0 {
		c.logf("Outside the training data, where error bars cannot be trusted: %d of %d rows, marked in %s "+
			"(about 1%% of ordinary rows are marked too). The first is %s.",
			summary.OutsideCount, summary.RowCount, model.OutsideColumn, summary.FirstOutside)
	}
	return nil
}

// writeOutput calls write with a writer for --out or for standard output, and closes it.
func (p *predictCommand) writeOutput(c *console, write func(*table.Writer) error) error {
	if p.Out != "" {
		if _, err := atomicfile.Resolve(p.Out, p.Model, p.File); err != nil {
			return err
		}
		return table.WriteFile(p.Out, write)
	}
	out := table.NewCSVWriter(c.out)
	if err := write(out); err != nil {
		return err
	}
	return out.Close()
}
