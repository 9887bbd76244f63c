package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/table"
)

// dataSet is a table with the test rows of each split. The other rows of a split are its training rows.
type dataSet struct {
	name    string
	header  []string
	records [][]string
	target  string
	// errorColumns maps an input to its error bar.
	errorColumns map[string]string
	testRows     [][]int
}

// findSets reads every data set under root.
func findSets(root string) (sets []dataSet, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		var set dataSet
		switch path = filepath.Join(root, path); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case filepath.Base(path) == "test_rows.txt":
			set, err = readUCI(filepath.Dir(path))
		case filepath.Base(path) == "boss_dr10_0.csv":
			set, err = readRedshifts(path)
		case strings.HasSuffix(path, filepath.Join("diamonds", "train.csv")):
			set, err = readDiamonds(filepath.Dir(path))
		default:
			return nil
		}
		sets = append(sets, set)
		return err
	})
	return sets, err
}

// appendFile adds a file's rows, and takes its last column as the target.
func (s *dataSet) appendFile(path string) error {
	t, err := table.Read(path, nil)
	if err != nil {
		return err
	}
	s.header = t.Names()
	s.target = s.header[len(s.header)-1]
	for row := range t.Len() {
		var record []string
		for _, column := range t.Columns {
			record = append(record, strings.TrimSpace(column.Text(row)))
		}
		s.records = append(s.records, record)
	}
	return nil
}

func readUCI(directory string) (dataSet, error) {
	s := dataSet{name: filepath.Base(directory)}
	if err := s.appendFile(filepath.Join(directory, "data.txt")); err != nil {
		return s, err
	}
	path := filepath.Join(directory, "test_rows.txt")
	text, err := os.ReadFile(path)
	for line := range strings.Lines(strings.TrimSpace(string(text))) {
		var rows []int
		for field := range strings.FieldsSeq(line) {
			row, err := strconv.Atoi(field)
			if err != nil || row < 0 || row >= len(s.records) {
				return s, fmt.Errorf("%s lists %q: give rows from 0 to %d", path, field, len(s.records)-1)
			}
			rows = append(rows, row)
		}
		s.testRows = append(s.testRows, rows)
	}
	return s, err
}

// readRedshifts pairs each magnitude with the error that follows it. Split k tests every fifth row, from row k on.
func readRedshifts(path string) (dataSet, error) {
	const splitCount = 5
	s := dataSet{name: "redshifts", errorColumns: map[string]string{}, testRows: make([][]int, splitCount)}
	err := s.appendFile(path)
	for j := 0; j+2 < len(s.header); j += 2 {
		s.errorColumns[s.header[j]] = s.header[j+1]
	}
	for row := range s.records {
		s.testRows[row%splitCount] = append(s.testRows[row%splitCount], row)
	}
	return s, err
}

// readDiamonds has one split: train.csv and test.csv.
func readDiamonds(directory string) (dataSet, error) {
	s := dataSet{name: "diamonds", testRows: make([][]int, 1)}
	if err := s.appendFile(filepath.Join(directory, "train.csv")); err != nil {
		return s, err
	}
	trainingCount := len(s.records)
	err := s.appendFile(filepath.Join(directory, "test.csv"))
	for row := trainingCount; row < len(s.records); row++ {
		s.testRows[0] = append(s.testRows[0], row)
	}
	s.target = "price"
	return s, err
}

// writeSplit writes the rows of one split as two CSV files.
func (s dataSet) writeSplit(index int, trainingPath, testPath string) error {
	paths := map[bool]string{false: trainingPath, true: testPath}
	isTestRow := make([]bool, len(s.records))
	for _, row := range s.testRows[index] {
		isTestRow[row] = true
	}
	for isTest, path := range paths {
		records := [][]string{s.header}
		for row, record := range s.records {
			if isTestRow[row] == isTest {
				records = append(records, record)
			}
		}
		if err := atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) }); err != nil {
			return err
		}
	}
	return nil
}
