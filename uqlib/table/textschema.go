package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// maxSchemaLines is the number of lines searched for a schema.
const maxSchemaLines = 10_000

// textSchema is the layout that a text format declares in its header.
type textSchema struct {
	names           []string
	headerLineCount int
	separator       byte
	spans           []span   // of a fixed-width table
	nulls           []string // by column, if declared
	hasBlankGaps    bool     // text between the spans is an error
}

// findTextSchema recognizes the formats that declare their columns, given a file's prefix.
func findTextSchema(prefix []byte) (textSchema, bool) {
	var lines []string
	for reader := newLineReader(bytes.NewReader(prefix)); len(lines) < maxSchemaLines; {
		line, err := reader.readLine()
		if err != nil { // It recurs when the rows are read.
			break
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	for _, parse := range []func([]string) (textSchema, bool){
		parseECSVHeader, parseIPACHeader, parseMRTHeader, parseSExtractorHeader, parseRuledHeader,
	} {
		if schema, ok := parse(lines); ok {
			return schema, true
		}
	}
	return textSchema{}, false
}

// findFirstLine returns the index of the first line that is neither blank nor starts with prefix, or -1.
func findFirstLine(lines []string, prefix string) int {
	return slices.IndexFunc(lines, func(line string) bool { return isFilled(line) && !strings.HasPrefix(line, prefix) })
}

// parseECSVHeader parses astropy's Enhanced CSV, whose YAML comments declare the separator.
func parseECSVHeader(lines []string) (textSchema, bool) {
	namesIndex := findFirstLine(lines, "#")
	if namesIndex < 1 || !strings.HasPrefix(lines[0], "# %ECSV") {
		return textSchema{}, false
	}
	schema := textSchema{headerLineCount: namesIndex + 1, separator: whitespace}
	for _, line := range lines[:namesIndex] {
		if value, ok := strings.CutPrefix(line, "# delimiter:"); ok && strings.Contains(value, ",") {
			schema.separator = ','
		}
	}
	schema.names = splitLine(lines[namesIndex], schema.separator)
	return schema, true
}

// parseIPACHeader parses an IPAC table: keywords after backslashes, then names, types, units and nulls between bars.
func parseIPACHeader(lines []string) (textSchema, bool) {
	const maxHeaderRows = 4
	start := findFirstLine(lines, `\`)
	if start < 0 {
		return textSchema{}, false
	}
	end := start
	for end < len(lines) && len(lines[end]) > 2 && lines[end][0] == '|' && strings.HasSuffix(lines[end], "|") {
		if (record{fields: lines[end : end+1]}).isRule() { // Markdown
			return textSchema{}, false
		}
		end++
	}
	hasRows := end < len(lines) && isFilled(lines[end]) && lines[end][0] != '|'
	if end == start || end-start > maxHeaderRows || !hasRows && !strings.HasPrefix(lines[0], `\`) {
		return textSchema{}, false
	}
	schema := textSchema{headerLineCount: end, separator: whitespace, hasBlankGaps: true}
	position := 1
	for _, name := range strings.Split(lines[start][1:len(lines[start])-1], "|") {
		width := len([]rune(name))
		schema.spans = append(schema.spans, span{position, position + width})
		schema.names = append(schema.names, strings.Trim(name, " -"))
		position += width + 1
	}
	if end-start == maxHeaderRows {
		schema.nulls, _ = cutSpans(nil, lines[end-1], schema.spans)
	}
	schema.spans[len(schema.spans)-1].end = math.MaxInt
	return schema, true
}

// parseMRTHeader parses a machine-readable table of CDS or the AAS journals, which describes its columns byte by byte.
func parseMRTHeader(lines []string) (textSchema, bool) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Byte-by-byte Description") })
	if start < 0 {
		return textSchema{}, false
	}
	// Bytes, format, units, label, and an explanation that may start with the null value.
	pattern := regexp.MustCompile(
		`^ {0,8}(\d{1,4})(?: *- *(\d{1,4}))? +[AIFE][\d.]+ +\S+ +(\S+)(?: +\*?(?:[\[\]][^\[\]]*[\[\]] ?)?\?=(\S+))?`)
	schema := textSchema{separator: whitespace}
	previousEnd := 0
	for i := start; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "----------") && strings.Trim(lines[i], "-") == "" {
			schema.headerLineCount = i + 1
		}
		match := pattern.FindStringSubmatch(lines[i])
		if match == nil || parseDigits(match[1]) <= previousEnd {
			continue
		}
		first := parseDigits(match[1])
		previousEnd = max(first, parseDigits(match[2]))
		schema.spans = append(schema.spans, span{first - 1, previousEnd})
		schema.names = append(schema.names, match[3])
		schema.nulls = append(schema.nulls, match[4])
	}
	return schema, schema.names != nil
}

// parseSExtractorHeader parses comments such as "#   3 FLUX_APER  Flux vector", each with a column's number.
// A gap in the numbers is a vector, whose further elements are FLUX_APER_1 and so on, as astropy names them.
func parseSExtractorHeader(lines []string) (textSchema, bool) {
	firstRow := findFirstLine(lines, "#")
	if firstRow < 2 {
		return textSchema{}, false
	}
	row := record{fields: splitLine(lines[firstRow], whitespace)}
	pattern := regexp.MustCompile(`^# +(\d+) +([A-Za-z]\S*)`)
	schema := textSchema{headerLineCount: firstRow, separator: whitespace}
	extendVector := func(width int) {
		name := schema.names[len(schema.names)-1]
		for element := 1; len(schema.names) < width; element++ {
			schema.names = append(schema.names, fmt.Sprint(name, "_", element))
		}
	}
	for i, line := range lines[:firstRow] {
		match := pattern.FindStringSubmatch(line)
		if match == nil {
			return textSchema{}, false
		}
		number := parseDigits(match[1])
		if number <= len(schema.names) || number > len(row.fields) || i == 0 && number != 1 {
			return textSchema{}, false
		}
		if i > 0 {
			extendVector(number - 1)
		}
		schema.names = append(schema.names, match[2])
	}
	extendVector(len(row.fields))
	return schema, row.hasNumber()
}

// parseRuledHeader parses a fixed-width table in which runs of dashes under the names and units mark the columns.
func parseRuledHeader(lines []string) (textSchema, bool) {
	for i, line := range lines {
		if i == 0 || strings.Trim(line, "-= ") != "" || !(record{fields: []string{line}}).isRule() {
			continue
		}
		schema := textSchema{headerLineCount: i + 1, separator: whitespace, hasBlankGaps: true}
		for _, run := range regexp.MustCompile(`[-=]+`).FindAllStringIndex(line, -1) {
			schema.spans = append(schema.spans, span{run[0], run[1]})
		}
		if len(schema.spans) < 2 {
			continue
		}
		schema.spans[len(schema.spans)-1].end = math.MaxInt
		for _, above := range slices.Backward(lines[:i]) {
			fields, hasBlankGaps := cutSpans(nil, above, schema.spans)
			r := record{fields: fields}
			if r.countFields(isNumberField) > 0 && !isUnitList(fields) {
				return textSchema{}, false // The rule is below the rows.
			}
			if _, hasHash := r.cutHash(); !hasBlankGaps || hasHash || r.isBlank() || r.isRule() {
				break
			}
			if r.countFilled() == len(fields) {
				schema.names = fields
			}
		}
		if schema.names != nil {
			return schema, areAligned(lines[i+1:], schema.spans)
		}
	}
	return textSchema{}, false
}

// areAligned reports whether the lines have no text between the spans, and some reach the last span.
func areAligned(lines []string, spans []span) bool {
	reachesLastSpan := false
	for _, line := range lines[:min(len(lines), sampleRecords)] {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields, hasBlankGaps := cutSpans(nil, line, spans)
		if !hasBlankGaps || strings.Contains(line, "\t") {
			return false
		}
		reachesLastSpan = reachesLastSpan || fields[len(fields)-1] != ""
	}
	return reachesLastSpan
}
