package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// layout is what the first records of a text file or sheet show of the table's body.
type layout struct {
	width     int    // the most common number of fields in a row
	usedCount int    // columns that hold any value
	extent    int    // the last of them, counted from 1
	isNumeric []bool // by column
}

func inferLayout(head []record) layout {
	l := layout{width: findCommonWidth(head)}
	body := slices.DeleteFunc(slices.Clone(head), func(r record) bool {
		return len(r.fields) != l.width || r.isComment || r.isRule()
	})
	body = body[len(body)/2:] // below any title and header
	l.isNumeric = make([]bool, l.width)
	for j := range l.isNumeric {
		var counts classCounts
		for _, r := range body {
			counts[classifyField(r.fields[j])]++
		}
		l.isNumeric[j] = counts.countNumbers() > 0 && 2*counts.countNumbers() >= counts.countPresent()
		if counts.countPresent() > 0 {
			l.usedCount++
			l.extent = j + 1
		}
	}
	return l
}

// matchesWidth reports whether r has the table's width, ignoring empty fields at its end.
func (l layout) matchesWidth(r record) bool {
	return len(r.fields) >= l.extent && !slices.ContainsFunc(r.fields[min(l.width, len(r.fields)):], isFilled)
}

// isSparse reports whether r fills at most half of the columns, as titles do.
func (l layout) isSparse(r record) bool { return 2*r.countFilled() <= l.usedCount }

// selectNumericColumns returns r's fields in the columns of numbers.
func (l layout) selectNumericColumns(r record) (selected record) {
	for j, field := range r.fields {
		if j < l.width && l.isNumeric[j] {
			selected.fields = append(selected.fields, field)
		}
	}
	return selected
}

// countMisplacedWords counts r's words in columns of numbers.
func (l layout) countMisplacedWords(r record) int {
	return l.selectNumericColumns(r).countFields(isWordField)
}

func (l layout) isData(r record) bool { return r.hasNumber() && l.countMisplacedWords(r) == 0 }

// isUnitRow reports whether r gives units. In a whitespace table it may omit those of dimensionless columns.
func (l layout) isUnitRow(r record) bool {
	if !l.matchesWidth(r) {
		return len(r.fields) < l.width && isUnitList(r.fields)
	}
	return isUnitList(l.selectNumericColumns(r).fields) &&
		!slices.ContainsFunc(r.fields, func(field string) bool { return isNumberField(field) && field != "1" })
}

// isIndexRow reports whether r is 0, 1, 2, …: the names that pandas gives to an array's columns.
func isIndexRow(r record) bool {
	fields := r.fields
	if fields[0] == "" {
		fields = fields[1:]
	}
	for j, field := range fields {
		if field != strconv.Itoa(j) {
			return false
		}
	}
	return len(r.fields) > 1
}

// findHeader returns the columns' names, or nil if the table has none, and the records below them.
func (g *grid) findHeader(head []record, l layout) (names []string, body []record, err error) {
	if names, body, ok := findHeaderAboveRule(head, l); ok {
		return names, body, nil
	}
	if i := slices.IndexFunc(head, func(r record) bool { return !r.isComment && l.matchesWidth(r) }); i > 0 &&
		head[i].hasNumber() {
		if names, ok := g.findHeaderWithRowNames(head, i, l); ok {
			return names, head[i:], nil
		}
	}
	headerIndex, dataIndex, err := g.locateHeader(head, l)
	if err != nil {
		return nil, nil, err
	}
	// One field above a wide table without names is a title; pandas' index leaves only the first field empty.
	if headerIndex >= 0 && (head[headerIndex].countFilled() > 1 || l.usedCount <= 2 || dataIndex < 0) {
		return g.preferCommentedNames(head[:headerIndex+1], l), skipUnitRows(head[headerIndex+1:], l), nil
	}
	if dataIndex < 0 {
		return nil, nil, errNoRows
	}
	names, err = g.findNamesInPreamble(head[:dataIndex], head[dataIndex], l)
	return names, head[dataIndex:], err
}

// findHeaderAboveRule finds names, optionally followed by units, that a rule separates from the rows, as in VizieR.
func findHeaderAboveRule(head []record, l layout) (names []string, body []record, ok bool) {
	var header record
	for i, r := range head {
		switch {
		case r.isComment:
		case r.isRule():
			if header.fields != nil && i+1 < len(head) && (head[i+1].hasNumber() || l.countMisplacedWords(head[i+1]) == 0) {
				return header.fields, head[i+1:], true
			}
			header = record{}
		case !l.matchesWidth(r):
		case l.isData(r):
			return nil, nil, false
		case !l.isSparse(r) && r.countFilled() > header.countFilled():
			header = r
		}
	}
	return nil, nil, false
}

// locateHeader returns the indices of the row of names and of the first row that looks like data, or -1 for either.
func (g *grid) locateHeader(head []record, l layout) (headerIndex, dataIndex int, err error) {
	headerIndex, dataIndex = -1, -1
	for i, r := range head {
		if r.isComment || r.isRule() || !l.matchesWidth(r) {
			continue
		}
		if l.isData(r) && (headerIndex >= 0 || dataIndex >= 0 || !isIndexRow(r)) {
			if dataIndex < 0 {
				dataIndex = i
			}
			if headerIndex >= 0 && !l.isSparse(head[headerIndex]) || !l.isSparse(r) {
				break
			}
			continue // It may be a note such as "Run, 5".
		}
		if headerIndex < 0 {
			headerIndex = i
			continue
		}
		above := head[headerIndex]
		misplacedCount := l.countMisplacedWords(r)
		isAllWords := misplacedCount > 0 && !r.hasNumber()
		isBelowTitle := misplacedCount > 0 && l.isSparse(above) && isFilled(above.fields[0])
		switch {
		case r.countFilled() > above.countFilled() && (isAllWords || isBelowTitle):
			headerIndex = i
		case isAllWords && r.countFilled() == above.countFilled() && (r.line > head[i-1].line+1 || head[i-1].isRule()):
			headerIndex = i // A blank row or a rule sets the title apart.
		case l.isUnitRow(r):
		case isAllWords && misplacedCount > 1 && !l.isSparse(above):
			return 0, 0, fmt.Errorf(`%s and %s both look like column names: remove one, or put "# " in front of it`,
				g.describeRecord(above), g.describeRecord(r))
		}
	}
	return headerIndex, dataIndex, nil
}

// preferCommentedNames returns the fields of the last record, unless they are the units of a commented header above it.
func (g *grid) preferCommentedNames(records []record, l layout) []string {
	header := records[len(records)-1]
	isSingleLetter := func(field string) bool { return len(strings.TrimSpace(field)) <= 1 }
	if len(records) < 2 || !records[len(records)-2].isComment || header.countFields(isUnit) < header.countFilled() ||
		header.countFields(isSingleLetter) == len(header.fields) {
		return header.fields
	}
	if names := g.splitNames(records[len(records)-2], l); names != nil && !isProse(names) {
		return names
	}
	return header.fields
}

// isProse reports whether the words of a comment are more likely a sentence than names.
func isProse(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		switch strings.ToLower(word) {
		case "the", "of", "from", "by", "in", "on", "at", "to", "for", "with", "and", "is", "are", "this", "my", "data",
			"file", "table", "catalog", "catalogue", "generated", "created", "exported", "measured":
			return true
		}
		return strings.HasSuffix(word, ":")
	})
}

// skipUnitRows removes the rows of units and types at the start of body.
func skipUnitRows(body []record, l layout) []record {
	for i, r := range body {
		if !r.isComment && !r.isRule() && !l.isUnitRow(r) {
			return body[i:]
		}
	}
	return nil
}

// findHeaderWithRowNames recognizes R's write.table, whose header has no field for the row names.
func (g *grid) findHeaderWithRowNames(head []record, dataIndex int, l layout) (names []string, ok bool) {
	header := head[dataIndex-1]
	if header.isComment || header.isRule() || len(header.fields) != l.width-1 || header.countFilled() != l.width-1 {
		return nil, false
	}
	// Without quotes, the same shape results from a forgotten name, or from one column with decimal commas.
	isQuoted := header.isAllQuoted && head[dataIndex].startsQuoted
	if !isQuoted && (l.width <= 2 || header.isAllQuoted || header.hasNumber() || !l.isData(head[dataIndex]) ||
		identifierNamePattern().MatchString(header.fields[0])) {
		return nil, false
	}
	rowNames := map[string]bool{}
	for _, r := range head[dataIndex:] {
		if r.isComment {
			continue
		}
		name := r.fields[0]
		isRowNumber := name == strconv.Itoa(len(rowNames)+1) || isDigits(name) && g.separator != ','
		if rowNames[name] || !isQuoted && !isWordField(name) && !isRowNumber {
			return nil, false
		}
		rowNames[name] = true
	}
	return append([]string{""}, header.fields...), true
}

// findNamesInPreamble returns the last of the lines above the data that have the most distinct words and could be
// names. Units and prose do not replace names.
func (g *grid) findNamesInPreamble(preamble []record, firstRow record, l layout) (names []string, err error) {
	maxWordCount := 0
	for _, r := range preamble {
		candidate := g.splitNames(r, l)
		if candidate == nil {
			if !r.isComment && !r.isRule() && (r.hasNumber() || r.countFilled() > 1 || l.usedCount <= 2) {
				return nil, fmt.Errorf("%s has %d fields but %s has %d: name every column, "+
					`put "# " in front of a title, and write a single column with decimal points`,
					g.describeRecord(r), len(r.fields), g.describeRecord(firstRow), len(firstRow.fields))
			}
			continue
		}
		distinct := record{fields: slices.Compact(slices.Sorted(slices.Values(candidate)))}
		wordCount := distinct.countFields(func(field string) bool { return isFilled(field) && !isNumberField(field) })
		isUnitRow := isUnitList(candidate) && distinct.countFields(isUnit) > distinct.countFields(isWordField)/2
		isBelowNames := names != nil && !isProse(names)
		if wordCount >= maxWordCount && (!isBelowNames || !isUnitRow && !isProse(candidate)) {
			names, maxWordCount = candidate, wordCount
		}
	}
	return names, nil
}

// splitNames returns the names in a line above the data that is a comment or has a separator of its own, or nil.
func (g *grid) splitNames(r record, l layout) []string {
	text := strings.Join(r.fields, string(g.separator))
	line := strings.TrimLeft(text, "#\t ")
	if strings.HasPrefix(text, "#"+string(g.separator)) && g.separator != whitespace && len(r.fields) == l.width {
		line = text // The first column is named #.
	}
	if !strings.ContainsFunc(line, unicode.IsLetter) || strings.ContainsAny(line[:1], "[(") {
		return nil // a rule, or units
	}
	for _, separator := range []byte(string(g.separator) + separators) {
		names := record{fields: splitLine(line, separator)}
		if l.matchesWidth(names) && !l.isSparse(names) && slices.ContainsFunc(names.fields, isWordField) &&
			(r.isComment || separator != whitespace && !l.isData(names)) {
			return names.fields
		}
	}
	return nil
}
