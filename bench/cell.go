package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cellRepeatCount is the number of timed executions of each cell. One more precedes them, to warm the kernel.
const cellRepeatCount = 7

// cellCase is a notebook cell to time. setup runs once before it, and its variables stay for the later cases.
type cellCase struct{ label, setup, code string }

const shippedRunCode = "must(study.Train(study.Cell{Data: synth.Galaxies, Sigma: 0.1, Recipe: train.Paper}))"

var cellCases = []cellCase{
	{"A warm cell that uses no library", "", "fmt.Println(math.Sqrt(2))"},
	{"A warm cell that loads a run and plots it", "", "widgets.Show(figure.SigmaAl(" + shippedRunCode + "))"},
	{"A warm cell that plots a kept run", "run := " + shippedRunCode, "widgets.Show(figure.SigmaAl(run))"},
	{
		"No library, beside 1 GiB of kept values",
		"large := slices.Repeat([]float64{1}, 1<<27)",
		"fmt.Println(math.Sqrt(2))",
	},
}

// recordTimeCode declares the function with which each timed cell appends its case's index and the time to a file.
const recordTimeCode = `func recordTime(caseIndex int) {
	file := must(os.OpenFile(%q, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	fmt.Fprintln(file, caseIndex, time.Now().UnixNano())
}`

// timeCells prints the median time from the end of one cell to the end of the next, in a private kernel.
func (b *bench) timeCells() error {
	timesPath := filepath.Join(b.tempDirectory, "times")
	sources := []string{fmt.Sprintf(recordTimeCode, timesPath)}
	for index, c := range cellCases {
		code := fmt.Sprintf("%s\nrecordTime(%d)", c.code, index)
		sources = slices.Concat(sources, []string{c.setup}, slices.Repeat([]string{code}, cellRepeatCount+1))
	}
	if err := b.executeNotebook(sources); err != nil {
		return err
	}
	text, err := os.ReadFile(timesPath)
	if err != nil {
		return err
	}
	endTimes := make([][]time.Duration, len(cellCases))
	for line := range strings.Lines(string(text)) {
		var caseIndex int
		var endTime time.Duration
		if _, err := fmt.Sscan(line, &caseIndex, &endTime); err != nil {
			return err
		}
		endTimes[caseIndex] = append(endTimes[caseIndex], endTime)
	}
	for caseIndex, times := range endTimes {
		var seconds []float64
		for index := 1; index < len(times); index++ {
			seconds = append(seconds, (times[index] - times[index-1]).Seconds())
		}
		slices.Sort(seconds)
		printResult(cellCases[caseIndex].label, "%.2f s (median of %d)", seconds[len(seconds)/2], len(seconds))
	}
	return nil
}

// executeNotebook installs a kernel in the temporary directory, and runs a notebook with a cell for each source.
func (b *bench) executeNotebook(sources []string) error {
	type object = map[string]any
	var cells []object
	for index, source := range sources {
		cells = append(cells, object{
			"id": fmt.Sprint("cell", index), "cell_type": "code", "source": source,
			"metadata": object{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	text, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 5, "cells": cells, "metadata": object{}})
	if err != nil {
		return err
	}
	path := filepath.Join(b.tempDirectory, "cells.ipynb")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	for _, arguments := range [][]string{{"kernel", "install", "--source", "."}, {"kernel", "execute", path}} {
		command := newCommand(b.executablePath, arguments...)
		command.Env = append(os.Environ(),
			"JUPYTER_DATA_DIR="+filepath.Join(b.tempDirectory, "jupyter"),
			"XDG_DATA_HOME="+filepath.Join(b.tempDirectory, "data"))
		if err := command.Run(); err != nil {
			return err
		}
	}
	return nil
}
