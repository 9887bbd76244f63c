// Command uci scores package model, with its defaults, and two tree baselines on the standard splits of the UCI
// regression sets, on photometric redshifts and on diamonds. docs/accuracy.md describes the data directory.
//
//	go run ./bench/uci [-splits N] [-sets NAME,…] [-baselines=false] DIRECTORY
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
)

// options are the command's flags.
type options struct {
	maxSplitCount int
	// setNames is empty to run all sets.
	setNames     string
	runBaselines bool
}

func main() {
	var o options
	flag.IntVar(&o.maxSplitCount, "splits", math.MaxInt, "maximum number of splits of each set")
	flag.StringVar(&o.setNames, "sets", "", "comma-separated names of the sets to run (default all)")
	flag.BoolVar(&o.runBaselines, "baselines", true, "also fit CatBoost and LightGBM")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, os.Stderr, flag.Args(), o); err != nil {
		fmt.Fprintln(os.Stderr, "uci:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out, log io.Writer, args []string, o options) error {
	if len(args) != 1 || o.maxSplitCount < 1 {
		return errors.New("give the data directory, and at least one split: make bench-uci DATA=DIRECTORY")
	}
	sets, err := findSets(args[0])
	if err != nil {
		return err
	}
	sets = slices.DeleteFunc(sets, func(set dataSet) bool {
		return o.setNames != "" && !slices.Contains(strings.Split(o.setNames, ","), set.name)
	})
	if len(sets) == 0 {
		return fmt.Errorf("%s holds none of the requested data sets: see docs/accuracy.md", args[0])
	}
	directory, err := os.MkdirTemp("", "deepuq-uci-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory) //nolint:errcheck // Only temporary files remain.

	var results []result
	for _, set := range sets {
		predictions := map[string][]prediction{}
		for index := range min(o.maxSplitCount, len(set.testRows)) {
			byModel, err := predictSplit(ctx, set, index, directory, o.runBaselines)
			if err != nil {
				return fmt.Errorf("%s, split %d: %w", set.name, index+1, err)
			}
			for _, name := range modelNames {
				if p, ok := byModel[name]; ok {
					predictions[name] = append(predictions[name], p)
					fmt.Fprintf(log, "%s, split %d, %s: %v\n", set.name, index+1, name, p.computeMetrics())
				}
			}
		}
		for _, name := range modelNames {
			if predictions[name] != nil {
				results = append(results, result{set.name, name, predictions[name]})
			}
		}
	}
	_, err = fmt.Fprint(out, tabulateResults(results).Markdown())
	return err
}
