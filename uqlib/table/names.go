package table

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// Names returns the columns' names.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Has reports whether name matches any column.
func (t *Table) Has(name string) bool { return containsName(t.Names(), name) }

func containsName(names []string, name string) bool {
	key := foldName(name)
	return slices.ContainsFunc(names, func(candidate string) bool { return foldName(candidate) == key })
}

// Column returns the column that matches name, as in [Table.Select].
func (t *Table) Column(name string) (*Column, error) {
	columns, err := t.Select(name)
	if err != nil {
		return nil, err
	}
	return columns[0], nil
}

// Select returns one column for each name. Extra spaces are ignored, and so is letter case unless only it distinguishes
// two columns. A name that matches no column, several, or the same one as another name is an error.
func (t *Table) Select(names ...string) ([]*Column, error) {
	columnsByKey := make(map[string][]*Column, len(t.Columns))
	for _, column := range t.Columns {
		key := foldName(column.Name)
		columnsByKey[key] = append(columnsByKey[key], column)
	}
	selected := make([]*Column, len(names))
	selectedBy := make(map[*Column]string, len(names))
	for i, name := range names {
		matches := columnsByKey[foldName(name)]
		exactMatches := slices.DeleteFunc(slices.Clone(matches), func(c *Column) bool {
			return normalizeName(c.Name) != normalizeName(name)
		})
		if len(exactMatches) > 0 {
			matches = exactMatches
		}
		if len(matches) == 0 {
			return nil, t.newUnknownColumnError(name)
		}
		column := matches[0]
		if len(matches) > 1 {
			return nil, fmt.Errorf("%s: %s matches both column %d (%s) and column %d (%s): rename one of them",
				t.Path(), quote(name), column.position, quote(column.Name), matches[1].position, quote(matches[1].Name))
		}
		if otherName, ok := selectedBy[column]; ok {
			return nil, fmt.Errorf("%s: %s and %s both match its column %s: each needs a column of its own",
				t.Path(), quote(otherName), quote(name), quote(column.Name))
		}
		selected[i] = column
		selectedBy[column] = name
	}
	return selected, nil
}

// normalizeName removes a leading #, extra spaces and a formula escape, and composes Unicode characters.
func normalizeName(name string) string {
	return norm.NFC.String(strings.Join(strings.Fields(csvout.Unescape(strings.TrimLeft(name, "# "))), " "))
}

// foldName returns the case-insensitive lookup key of a name.
func foldName(name string) string { return strings.ToLower(strings.ToUpper(normalizeName(name))) }

// makeDefaultName names the column at an index, counted from 0, where the file does not.
func makeDefaultName(index int) string { return fmt.Sprint("column", index+1) }

// newUnknownColumnError lists the file's names, after the closest match.
func (t *Table) newUnknownColumnError(name string) error {
	names := t.origin.columnNames
	if names == nil {
		names = t.Names()
	}
	hint := ""
	if closest, ok := findClosestName(name, names); ok {
		hint = "did you mean " + quote(closest) + "? "
	}
	if t.origin.hasNoHeader {
		hint += `its first row looks like data (put "# " in front if it holds the names), so `
	}
	return fmt.Errorf("%s has no column %s: %sthe columns are %s", t.Path(), quote(name), hint, quoteAll(names))
}

// findClosestName returns the candidate that contains name or differs from it in at most a third of its characters.
func findClosestName(name string, candidates []string) (closest string, found bool) {
	const maxCandidateLength = 100
	key := foldName(name)
	keyRunes := []rune(key)
	minDistance := 0
	for _, candidate := range candidates {
		candidateKey := foldName(candidate)
		if len(candidateKey) > maxCandidateLength {
			continue
		}
		distance := computeEditDistance(keyRunes, []rune(candidateKey))
		if distance > (len(keyRunes)+1)/3 && !strings.Contains(candidateKey, key) {
			continue
		}
		if !found || distance < minDistance || distance == minDistance && strings.HasSuffix(candidateKey, key) {
			closest, minDistance = candidate, distance
			found = true
		}
	}
	return closest, found
}

// computeEditDistance returns the Levenshtein distance.
func computeEditDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// quote truncates and escapes a user's text for a one-line message.
func quote(text string) string {
	if truncated := fmt.Sprintf("%.60s", text); len(truncated) < len(text) {
		text = truncated + "…"
	}
	return fmt.Sprintf("%q", text)
}

// quoteAll lists names; of a long list, the first few and the last.
func quoteAll(names []string) string {
	const maxListed = 12
	var quoted []string
	for i, name := range names {
		if i < maxListed || i == len(names)-1 {
			quoted = append(quoted, quote(name))
		} else if i == maxListed {
			quoted = append(quoted, "…")
		}
	}
	return strings.Join(quoted, ", ")
}
