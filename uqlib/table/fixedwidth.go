package table

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// span is a column's half-open range of character positions in a line.
type span struct{ start, end int }

// cutSpans appends the trimmed text of each of the ascending spans to fields.
// hasBlankGaps reports whether only spaces lie between them.
func cutSpans(fields []string, line string, spans []span) (_ []string, hasBlankGaps bool) {
	isASCII := utf8.RuneCountInString(line) == len(line)
	position := 0
	cutUntil := func(end int) (text string) {
		size := min(end-position, len(line))
		if !isASCII {
			size = 0
			for i := position; i < end && size < len(line); i++ {
				_, runeSize := utf8.DecodeRuneInString(line[size:])
				size += runeSize
			}
		}
		position = end
		text, line = line[:size], line[size:]
		return strings.TrimSpace(text)
	}
	hasBlankGaps = true
	for _, s := range spans {
		hasBlankGaps = cutUntil(s.start) == "" && hasBlankGaps
		fields = append(fields, cutUntil(s.end))
	}
	return fields, hasBlankGaps
}

// fixedWidthReader splits lines at the positions that a schema declares.
type fixedWidthReader struct {
	lines  *lineReader
	schema textSchema
	fields []string
}

func (f *fixedWidthReader) readRecord() (record, error) {
	line, err := f.lines.readLine()
	if err != nil {
		return record{}, err
	}
	r := record{line: f.lines.lineNumber}
	if !isFilled(line) || strings.HasPrefix(line, "# ") {
		r.fields = []string{line}
		return r, nil
	}
	var hasBlankGaps bool
	f.fields, hasBlankGaps = cutSpans(f.fields[:0], line, f.schema.spans)
	if f.schema.hasBlankGaps && !hasBlankGaps {
		return r, fmt.Errorf("line %d (%s) is not aligned with the header's columns: align it, "+
			`or put "# " in front of a note`, r.line, quote(line))
	}
	for i, null := range f.schema.nulls {
		if null != "" && f.fields[i] == null {
			f.fields[i] = ""
			r.hasExplicitNull = true
		}
	}
	r.fields = f.fields
	return r, nil
}
