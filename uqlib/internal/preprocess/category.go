package preprocess

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

// unseenLevel is the level index of a label that training did not have.
const unseenLevel = -1

// Category encodes a column of labels, as one-hot indicators or as effects. The empty label is a missing value.
type Category struct {
	Name string `json:"name"`
	// Levels are in descending order of their Counts.
	Levels []string `json:"levels"`
	Counts []int    `json:"counts"`
	// Width is the number of encoded values. Without Effects, the first Width levels have an indicator each.
	Width int `json:"width"`
	// Effects, unless nil, holds Width values for each level: its effect on each target, then their uncertainty.
	Effects []float32 `json:"effects,omitempty"`
	// MatchSpelling reports that some levels differ only in spelling, as True and TRUE may in a version 1 model.
	MatchSpelling bool `json:"match_spelling,omitempty"`
}

func fitCategory(column *table.Column, rows []int, missing []float64, notes *noteList) (Category, error) {
	labels, err := readCategoryLabels(column, missing)
	if err != nil {
		return Category{}, err
	}
	counts := countLabels(crossfit.SelectRows(labels, rows))
	c := Category{Name: column.Name}
	c.Levels = slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	for _, label := range c.Levels {
		c.Counts = append(c.Counts, counts[label])
	}
	if counts[""] > 0 {
		notes.addf("Column %q is missing in %d of %d rows. Those rows are used.", c.Name, counts[""], len(rows))
	}
	if !c.varies() {
		notes.addf(constantColumnNote, c.Name)
	}
	if first, second, ok := findSimilarLabels(c.Levels); ok {
		notes.addf("Column %q has the separate categories %q and %q. If they are the same, spell them alike.",
			c.Name, first, second)
	}
	return c, nil
}

// findSimilarLabels returns the first two labels that differ only in letter case or in final punctuation.
func findSimilarLabels(labels []string) (first, second string, ok bool) {
	byKey := map[string]string{}
	for _, label := range labels {
		key := strings.ToLower(strings.TrimRight(label, ".,;: "))
		if other, ok := byKey[key]; ok {
			return other, label, true
		}
		byKey[key] = label
	}
	return "", "", false
}

// chooseCategoryEncodings sets each Width. Columns get indicators in ascending order of their level count while a
// fixed budget lasts, and the others get effects, so that the width grows with the columns and not with the levels.
func chooseCategoryEncodings(categories []Category, targetCount int, notes *noteList) {
	const (
		maxUnbudgetedLevelCount = 16
		indicatorBudget         = 512
	)
	order := crossfit.RowIndices(len(categories))
	slices.SortStableFunc(order, func(a, b int) int { return len(categories[a].Levels) - len(categories[b].Levels) })
	indicatorCount := 0
	var effectNames []string
	for _, index := range order {
		c := &categories[index]
		c.Width = len(c.Levels)
		if c.Width <= maxUnbudgetedLevelCount {
			continue
		}
		if indicatorCount += c.Width; indicatorCount > indicatorBudget {
			c.Width = targetCount + 1
			c.Effects = make([]float32, c.Width*len(c.Levels))
			effectNames = append(effectNames, strconv.Quote(c.Name))
		}
	}
	if effectNames != nil {
		notes.addf("These columns have many categories, so each category is encoded by its effect on the target: %s.",
			strings.Join(effectNames, ", "))
	}
}

func (c Category) varies() bool { return len(c.Levels) > 1 }

// readCategoryLabels returns the empty label for a missing value, including the numbers in missing.
func readCategoryLabels(column *table.Column, missing []float64) ([]string, error) {
	labels, err := column.Labels()
	for _, value := range missing {
		missingLabel := formatNumber(value)
		for row, label := range labels {
			if label == missingLabel {
				labels[row] = ""
			}
		}
	}
	return labels, err
}

// findLevels returns the level index of each of column's labels.
func (c *Category) findLevels(column *table.Column, labels []string) []int32 {
	indices := make(map[string]int32, len(c.Levels))
	for index, label := range c.Levels {
		indices[label] = int32(index)
	}
	levels := make([]int32, len(labels))
	for row, label := range labels {
		index, ok := indices[label]
		if c.MatchSpelling {
			if exactIndex, isExact := indices[strings.TrimSpace(column.Text(row))]; isExact {
				index, ok = exactIndex, true
			}
		}
		if !ok {
			index = unseenLevel
		}
		levels[row] = index
	}
	return levels
}

// appendLevel appends the Width values of a level, which are all 0 for unseenLevel.
func (c *Category) appendLevel(x []float32, level int) []float32 {
	if c.Effects != nil && level != unseenLevel {
		return append(x, c.Effects[level*c.Width:][:c.Width]...)
	}
	start := len(x)
	x = append(x, make([]float32, c.Width)...)
	if level != unseenLevel && level < c.Width {
		x[start+level] = 1
	}
	return x
}
