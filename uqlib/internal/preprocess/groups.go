package preprocess

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/table"
)

const (
	// minNamedGroupCount is the minimum number of groups in a column that the options name.
	minNamedGroupCount = 3
	// minDetectedGroupCount separates many objects from a few design points or categories.
	minDetectedGroupCount = 20
	// maxGroupFraction bounds the fraction of rows in a detected group. A larger one is a common value, such as a row
	// of zeros, that new rows will have too.
	maxGroupFraction = 0.1
	// maxIdentifierFraction is that bound for an identifier, where only a placeholder such as "unknown" exceeds it.
	maxIdentifierFraction = 0.4
)

// findGroups returns each row's group index: from the named group column, or else the coarsest of the groupings by
// duplicate rows, by a repeating identifier and by tight clusters of inputs.
func (p *Pipeline) findGroups(roles columnRoles, rows []int, in *Inputs, labels Labels, notes *noteList) (
	[]int, error,
) {
	if roles.group != nil {
		groups, err := groupByColumn(roles.group, rows)
		if err != nil {
			return nil, err
		}
		if count := countGroups(groups); count < minNamedGroupCount {
			return nil, fmt.Errorf("the group column %q has %d distinct values, and %d are needed: name another column",
				roles.group.Name, count, minNamedGroupCount)
		}
		notes.addf("Column %q defines %d groups, each of which stays in one fold.", roles.group.Name, countGroups(groups))
		return groups, nil
	}

	features := p.computeFeatureColumns(in)
	best, evidence := crossfit.RowIndices(len(rows)), ""
	consider := func(groups []int, maxFraction float64, description string) {
		if groups = splitLargeGroups(groups, maxFraction); countGroups(groups) < countGroups(best) {
			best, evidence = groups, description
		}
	}
	for _, column := range roles.identifiers {
		groups, err := groupByColumn(column, rows)
		if err != nil {
			return nil, err
		}
		consider(groups, maxIdentifierFraction, fmt.Sprintf("share a value of %q", column.Name))
	}
	if duplicates := groupDuplicateRows(features, in, labels); duplicates != nil {
		if count := countGroups(duplicates); count < MinRows {
			return nil, fmt.Errorf("its %d rows are copies of %d distinct rows, and %d are needed: add more data",
				len(rows), count, MinRows)
		}
		consider(duplicates, maxGroupFraction, "are identical")
	}
	// Replicates of one object differ in their time.
	isTime := func(n Number) bool { return p.Order != nil && n.Name == p.Order.Name }
	if index := slices.IndexFunc(p.Numbers, isTime); index >= 0 {
		features = slices.Delete(features, index, index+1)
	}
	if clusters := findReplicateClusters(features, labels.computeNormalScores()); clusters != nil {
		consider(clusters, maxGroupFraction, "have equal or nearly equal inputs")
	}
	const minReportedFraction = 0.01 // A few duplicates do not affect the scores.
	if float64(len(rows)-countGroups(best)) > minReportedFraction*float64(len(rows)) {
		notes.addf("Rows that %s stay in one fold: the %d rows form %d groups.", evidence, len(rows), countGroups(best))
	}
	return best, nil
}

// indexKeys numbers the distinct keys of rowCount rows in order of first occurrence.
func indexKeys[K comparable](rowCount int, keyOf func(row int) K) []int {
	indices := map[K]int{}
	groups := make([]int, rowCount)
	for row := range groups {
		key := keyOf(row)
		index, ok := indices[key]
		if !ok {
			index = len(indices)
			indices[key] = index
		}
		groups[row] = index
	}
	return groups
}

func countGroups(groups []int) int { return slices.Max(groups) + 1 }

func countGroupRows(groups []int) []float64 {
	sizes := make([]float64, countGroups(groups))
	for _, group := range groups {
		sizes[group]++
	}
	return sizes
}

// listGroupRows returns the rows of each group.
func listGroupRows(groups []int) [][]int {
	members := make([][]int, countGroups(groups))
	for row, group := range groups {
		members[group] = append(members[group], row)
	}
	return members
}

// listFirstRows returns the first row of each group, given indices in order of first occurrence.
func listFirstRows(groups []int) (rows []int) {
	for row, group := range groups {
		if group == len(rows) {
			rows = append(rows, row)
		}
	}
	return rows
}

// groupByColumn groups the given rows by their label. A row without one is a group of its own.
func groupByColumn(column *table.Column, rows []int) ([]int, error) {
	labels, err := column.Labels()
	if err != nil {
		return nil, err
	}
	type key struct {
		label string
		row   int
	}
	return indexKeys(len(rows), func(i int) key {
		if label := labels[rows[i]]; label != "" {
			return key{label: label}
		}
		return key{row: i}
	}), nil
}

// groupEqualRows groups the rows that are equal in all of columns.
func groupEqualRows(columns [][]float64) []int {
	hash := fnv.New128a()
	var encoded []byte
	return indexKeys(len(columns[0]), func(row int) (digest [16]byte) {
		encoded = encoded[:0]
		for _, column := range columns {
			encoded = binary.LittleEndian.AppendUint64(encoded, math.Float64bits(column[row]))
		}
		hash.Reset()
		hash.Write(encoded)
		hash.Sum(digest[:0])
		return digest
	})
}

// groupDuplicateRows groups the rows whose inputs and targets are all equal. It returns nil if there are none, or if
// inputs and targets are so discrete that new rows will repeat training rows too.
func groupDuplicateRows(features [][]float64, in *Inputs, labels Labels) []int {
	const maxSizeOverMedian = 5 // A larger group is a common value.
	var targets [][]float64
	for _, target := range labels.Targets {
		targets = append(targets, target.Values)
	}
	columns := slices.Clone(features)
	for _, levels := range in.levels {
		column := make([]float64, len(levels))
		for row, level := range levels {
			column[row] = float64(level)
		}
		columns = append(columns, column)
	}
	groups := groupEqualRows(slices.Concat(columns, targets))
	firstRows := listFirstRows(groups)
	if len(firstRows) == len(groups) || areTiesExpected(columns, firstRows, 0) && areTiesExpected(targets, firstRows, 0) {
		return nil
	}
	sizes := countGroupRows(groups)
	slices.Sort(sizes)
	return splitLargeGroups(groups, max(maxSizeOverMedian*sizes[len(sizes)/2]/float64(len(groups)), maxGroupFraction))
}

// splitLargeGroups makes each row of a group that exceeds maxFraction of the rows a group of its own.
func splitLargeGroups(groups []int, maxFraction float64) []int {
	sizes := countGroupRows(groups)
	return indexKeys(len(groups), func(row int) int {
		if sizes[groups[row]] > maxFraction*float64(len(groups)) {
			return len(sizes) + row
		}
		return groups[row]
	})
}

// excludeGroupLabels removes the categories that only name the groups, unless the options request them.
// New rows belong to new groups, and so have none of those levels.
func (p *Pipeline) excludeGroupLabels(roles columnRoles, in *Inputs, groups []int, notes *noteList) {
	const minLevelsPerGroup = 0.9
	firstRows := listFirstRows(groups)
	for j := len(p.Categories) - 1; j >= 0 && len(p.InputNames()) > 1; j-- {
		levelCount := len(p.Categories[j].Levels)
		isGroupLabel := levelCount >= minDetectedGroupCount && !slices.Contains(roles.requestedInputs, roles.categories[j]) &&
			float64(levelCount) >= minLevelsPerGroup*float64(len(firstRows))
		for row := 0; row < len(groups) && isGroupLabel; row++ {
			isGroupLabel = in.levels[j][row] == in.levels[j][firstRows[groups[row]]]
		}
		if isGroupLabel {
			notes.addf("Column %q is not used, as it names the groups. To use it, name it among the inputs.",
				p.Categories[j].Name)
			p.Categories = slices.Delete(p.Categories, j, j+1)
			in.levels = slices.Delete(in.levels, j, j+1)
		}
	}
}
