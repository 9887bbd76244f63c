package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	fileVersion = "1"
	keyNames    = "method, data, inject, noise, recipe, train_rows, seeds, members or epochs"
)

// newValueParsers returns for each key, in the singular, a function that adds one of its values to grid.
func newValueParsers(grid *study.Grid) map[string]func(string) error {
	appendInject := newAppender(&grid.Injects, synth.ParseNoise, synth.Noise.Name)
	return map[string]func(string) error{
		"method":    newAppender(&grid.Methods, method.Parse, func(m method.Method) string { return m.Describe().Name }),
		"data":      newAppender(&grid.Data, synth.ParseSource, synth.Source.Name),
		"inject":    appendInject,
		"injection": appendInject,
		"noise":     newAppender(&grid.Sigmas, parseSigma, identity),
		"recipe":    newAppender(&grid.Recipes, study.ParseRecipe, identity),
		"train_row": newAppender(&grid.TrainRows, newCountParser(synth.MaxRows), identity),
		"member":    newAppender(&grid.Members, newCountParser(train.MaxMembers), identity),
		"epoch":     newAppender(&grid.Epochs, newCountParser(train.MaxEpochs), identity),
		"seed":      func(text string) error { return appendSeeds(&grid.Seeds, text) },
		"version":   checkVersion,
	}
}

// newAppender returns a function that parses a value and appends it, unless list has one with an equal key.
func newAppender[T any, K comparable](list *[]T, parse func(string) (T, error), key func(T) K) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil && !slices.ContainsFunc(*list, func(other T) bool { return key(other) == key(value) }) {
			*list = append(*list, value)
		}
		return err
	}
}

func identity[T any](value T) T { return value }

func checkVersion(text string) error {
	if text != fileVersion {
		return fmt.Errorf("this deepuq reads version %s of sweep files, not %.20q: upgrade deepuq", fileVersion, text)
	}
	return nil
}

// leadingZeroPattern detects a decimal comma: YAML reads [0,05] as the two values 0 and 05.
var leadingZeroPattern = regexp.MustCompile(`^0\d`)

func parseSigma(text string) (float64, error) {
	sigma, err := strconv.ParseFloat(text, 64)
	if err != nil || leadingZeroPattern.MatchString(text) {
		return 0, fmt.Errorf("%.40q is not a level σ_y: give a number with a decimal point, such as 0.05", text)
	}
	return sigma, synth.Spec{Sigma: sigma}.Check()
}

func newCountParser(maxCount int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.ParseFloat(text, 64) // Accepts 1e4 and 10_000.
		if err != nil || !(n >= 1 && n <= float64(maxCount)) || n != float64(int(n)) {
			return 0, fmt.Errorf("%.40q is not an integer from 1 to %d", text, maxCount)
		}
		return int(n), nil
	}
}

// appendSeeds adds one seed or an inclusive range, and keeps seeds sorted and distinct.
func appendSeeds(seeds *[]uint64, text string) error {
	firstText, lastText, isRange := strings.Cut(strings.Replace(text, "..", "-", 1), "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.ParseUint(strings.TrimSpace(firstText), 10, 64)
	last, lastErr := strconv.ParseUint(strings.TrimSpace(lastText), 10, 64)
	if firstErr != nil || lastErr != nil || last < first {
		return fmt.Errorf("%.40q is not a seed: give an integer from 0, or an ascending range such as 0-9", text)
	}
	for i := range min(last-first, MaxRuns) + 1 {
		*seeds = append(*seeds, first+i)
	}
	slices.Sort(*seeds)
	if *seeds = slices.Compact(*seeds); len(*seeds) > MaxRuns {
		return errTooManyRuns
	}
	return nil
}
