package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

func init() {
	addCommand[fitCommand]("fit", "Train a model with calibrated error bars on your own table.")
	commands = append(commands, kong.Vars{"default_method": method.Default().Describe().Name})
}

type fitCommand struct {
	File   string   `arg:"" help:"CSV or another text table, FITS, Parquet, xlsx, .npy or .npz."`
	Target []string `help:"Columns to predict." placeholder:"COLUMN,..." required:"" sep:"none"`
	Out    string   `help:"File for the model." placeholder:"MODEL" required:""`

	Inputs      []string          `help:"Input columns (default: all others)." placeholder:"COLUMN,..." sep:"none"`
	Ignore      []string          `help:"Columns to exclude." placeholder:"COLUMN,..." sep:"none"`
	Categorical []string          `help:"Columns whose numbers are category codes." placeholder:"COLUMN,..." sep:"none"`
	Error       map[string]string `help:"Error bars (1σ) of inputs or targets." mapsep:"," placeholder:"COLUMN=ERROR,..."`
	Group       string            `help:"Column whose equal values mark replicates of one object." placeholder:"COLUMN"`
	Time        string            `help:"Column along which to validate forward in time." placeholder:"COLUMN"`
	Weight      string            `help:"Column of row weights." placeholder:"COLUMN"`
	Missing     numberList        `help:"Numbers that mean a missing value." placeholder:"VALUE,..."`
	KeepWild    bool              `help:"Treat sentinel values of a target, such as -999, as real."`
	Calibration string            `help:"Table of labelled rows to calibrate on." placeholder:"FILE"`

	Method  string `default:"${default_method}" help:"One of ${methods}."`
	Hidden  []int  `help:"Widths of the hidden layers (default: by table size)." placeholder:"N"`
	Members *int   `help:"Number of networks in each fold." placeholder:"K"`
	Epochs  *int   `help:"Epochs of training (default: chosen on held-out rows)." placeholder:"N"`
	Seed    uint64 `help:"Seed of the split and the training." placeholder:"S"`

	Format formatFlags `embed:""`
}

// numberList is a flag of comma-separated numbers. Unlike kong's own, it accepts a leading minus sign.
type numberList []float64

// Decode implements [kong.MapperValue].
func (l *numberList) Decode(ctx *kong.DecodeContext) error {
	for field := range strings.SplitSeq(ctx.Scan.Pop().String(), ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("expected a finite number but got %q", field)
		}
		*l = append(*l, value)
	}
	return nil
}

func (f *fitCommand) Run(c *console) error {
	o, err := f.buildOptions()
	if err != nil {
		return err
	}
	out, err := atomicfile.Resolve(f.Out, f.File, f.Calibration)
	if err != nil {
		return err
	}
	t, err := table.Read(f.File, f.Format.options())
	if err != nil {
		return err
	}
	o.Targets = splitColumnNames(t, f.Target)
	o.Inputs = splitColumnNames(t, f.Inputs)
	o.Ignore = splitColumnNames(t, f.Ignore)
	o.Categorical = splitColumnNames(t, f.Categorical)
	if f.Calibration != "" {
		if o.Calibration, err = table.Read(f.Calibration, f.Format.options()); err != nil {
			return err
		}
	}
	m, err := fitWithProgress(c, t, o)
	if sentinel, ok := errors.AsType[*model.SentinelError](err); ok {
		return fmt.Errorf("%s: add --missing %v if it means a missing value, or --keep-wild if it is real",
			sentinel.Description(), sentinel.Value)
	} else if err != nil {
		return err
	}
	if err := m.Save(out); err != nil {
		return err
	}
	for _, note := range m.Summary.Notes {
		c.logf("%s", note)
	}
	_, err = fmt.Fprintf(c.out, "%v\n\n%s", m.Summary, m.Summary.Table().Markdown())
	return err
}

// buildOptions converts the flags that do not depend on the table.
func (f *fitCommand) buildOptions() (o model.Options, err error) {
	o = model.Options{
		Errors: f.Error, Group: f.Group, Time: f.Time, Weight: f.Weight, Missing: f.Missing, KeepWild: f.KeepWild,
		Hidden: f.Hidden, Seed: f.Seed,
	}
	for _, width := range f.Hidden {
		if width < 1 {
			return o, fmt.Errorf("--hidden has the width %d: give 1 or more", width)
		}
	}
	if o.Members, err = parseOptionalCount("--members", f.Members); err != nil {
		return o, err
	}
	if o.Epochs, err = parseOptionalCount("--epochs", f.Epochs); err != nil {
		return o, err
	}
	o.Method, err = method.Parse(f.Method)
	return o, err
}

// parseOptionalCount returns 0, the library's default, for a flag that is absent.
func parseOptionalCount(flag string, count *int) (int, error) {
	if count == nil {
		return 0, nil
	}
	if *count < 1 {
		return 0, fmt.Errorf("%s is %d: give 1 or more", flag, *count)
	}
	return *count, nil
}

func fitWithProgress(c *console, t *table.Table, o model.Options) (m *model.Model, err error) {
	if o.Backend, err = backend.Default(); err != nil {
		return nil, err
	}
	if warning := o.Backend.PerformanceWarning(); warning != "" {
		c.logf("Note: %s", warning)
	}
	bar, start := newProgressBar(c), time.Now()
	defer bar.finish()
	o.Progress = func(fraction float64) {
		if elapsed := time.Since(start); elapsed > time.Second && fraction > 0 && fraction < 1 {
			bar.show("at most", fraction, time.Duration(float64(elapsed)*(1/fraction-1)))
		}
	}
	return model.Fit(c.ctx, t, o)
}

// splitColumnNames splits each flag value at its commas, unless it is a column's name as it stands.
func splitColumnNames(t *table.Table, values []string) (names []string) {
	for _, value := range values {
		if t.Has(value) {
			names = append(names, value)
		} else {
			names = append(names, strings.Split(value, ",")...)
		}
	}
	return names
}
