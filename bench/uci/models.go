package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/table"
)

// modelNames are in the order of the output. trees.py uses the same names.
var modelNames = []string{"deepuq", "CatBoost", "LightGBM"}

//go:embed trees.py
var treesScript string

// prediction is one model's output for the test rows of one split.
type prediction struct {
	Mean  []float64 `json:"mean"`
	Sigma []float64 `json:"sigma"`
	// Lower and Upper bound the 90% interval.
	Lower []float64 `json:"lower"`
	Upper []float64 `json:"upper"`
	// CPUSeconds covers fitting and predicting.
	CPUSeconds float64 `json:"cpu_seconds"`

	y []float64
	// logDensity is nil for a model without a predictive distribution.
	logDensity []float64
}

// predictSplit fits each model to the training rows of a split, and returns the predictions by model name.
func predictSplit(ctx context.Context, set dataSet, index int, directory string, runBaselines bool) (
	map[string]prediction, error,
) {
	trainingPath, testPath := filepath.Join(directory, "train.csv"), filepath.Join(directory, "test.csv")
	if err := set.writeSplit(index, trainingPath, testPath); err != nil {
		return nil, err
	}
	o := model.Options{Targets: []string{set.target}, Errors: set.errorColumns, Seed: uint64(index)}
	ours, err := predictWithDeepUQ(ctx, trainingPath, testPath, o)
	if err != nil {
		return nil, err
	}
	predictions := map[string]prediction{}
	if runBaselines {
		if predictions, err = predictWithTrees(ctx, trainingPath, testPath, set.target, ours.y); err != nil {
			return nil, err
		}
	}
	predictions[modelNames[0]] = ours
	return predictions, nil
}

func predictWithDeepUQ(ctx context.Context, trainingPath, testPath string, o model.Options) (prediction, error) {
	training, trainingErr := table.Read(trainingPath, nil)
	test, testErr := table.Read(testPath, nil)
	if err := cmp.Or(trainingErr, testErr); err != nil {
		return prediction{}, err
	}
	start := measureCPUTime()
	m, err := model.Fit(ctx, training, o)
	if err != nil {
		return prediction{}, err
	}
	outputs, err := m.Predict(ctx, test, nil)
	if err != nil {
		return prediction{}, err
	}
	output := outputs[0]
	p := prediction{Mean: output.Mean, Lower: output.Lower, Upper: output.Upper}
	p.CPUSeconds = (measureCPUTime() - start).Seconds()
	target, err := test.Column(o.Targets[0])
	if err != nil {
		return p, err
	}
	if p.y, err = target.Floats(); err != nil {
		return p, err
	}
	p.logDensity, err = output.LogDensity(p.y)
	return p, err
}

// measureCPUTime returns this process's user and system time.
func measureCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for invalid arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func predictWithTrees(ctx context.Context, trainingPath, testPath, target string, y []float64) (
	predictions map[string]prediction, err error,
) {
	python, err := installTreesPython(ctx)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, python, "-c", treesScript, trainingPath, testPath, target)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("trees.py: %w", err)
	}
	if err := json.Unmarshal(output, &predictions); err != nil {
		return nil, err
	}
	for name, p := range predictions {
		if p.y = y; p.Sigma != nil {
			if p.logDensity, err = (predict.Predictions{Mean: p.Mean, SigmaTotal: p.Sigma}).LogDensity(y); err != nil {
				return nil, err
			}
		}
		predictions[name] = p
	}
	return predictions, nil
}

// installTreesPython returns the Python of $TREES_ENV, or of an environment in the user's cache, which micromamba
// creates if it is missing.
func installTreesPython(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	environment := cmp.Or(os.Getenv("TREES_ENV"), filepath.Join(cache, "deepuq-peers", "trees"))
	python := filepath.Join(environment, "bin", "python")
	if _, err := os.Stat(python); err == nil || os.Getenv("TREES_ENV") != "" {
		return python, err
	}
	command := exec.CommandContext(ctx, "micromamba", "create", "-y", "-q", "-p", environment, "-c", "conda-forge",
		"catboost", "lightgbm", "pandas")
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%w: install micromamba, set TREES_ENV to a Python environment with catboost, lightgbm "+
			"and pandas, or pass -baselines=false", err)
	}
	return python, nil
}
