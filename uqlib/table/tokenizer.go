package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// whitespace is the separator of a table in which any run of spaces and tabs counts as one.
const whitespace = ' '

// lineReader returns the lines of UTF-8 text.
type lineReader struct {
	scanner    *bufio.Scanner
	lineNumber int // of the latest line
}

func newLineReader(text io.Reader) *lineReader {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, streamBufferBytes), MaxRowBytes)
	scanner.Split(scanLine)
	return &lineReader{scanner: scanner}
}

func (l *lineReader) readLine() (string, error) {
	hasLine := l.scanner.Scan()
	// After a read error the scanner returns its buffer's remainder, which may be a truncated line.
	if err := l.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return "", fmt.Errorf("line %d is longer than %d MiB, which is the limit: check that the file is a table",
			l.lineNumber+1, MaxRowBytes>>20)
	} else if err != nil {
		return "", err
	}
	if !hasLine {
		return "", io.EOF
	}
	l.lineNumber++
	line := bytes.TrimSuffix(l.scanner.Bytes(), []byte("\x1a")) // the end-of-file mark of DOS
	if !utf8.Valid(line) || l.lineNumber == 1 && bytes.IndexByte(line, 0) >= 0 {
		return "", fmt.Errorf("line %d is not UTF-8 text: set the encoding option, for example to windows-1252, "+
			"or save the file as CSV UTF-8", l.lineNumber)
	}
	return string(line), nil
}

// scanLine is a bufio.SplitFunc for lines that end in LF, CRLF or CR, or in the CRCRLF of Python's csv on Windows.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// Searching in windows keeps a file with only CR from being scanned to its end for every line.
	const windowBytes = 512
	end := 0
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		window := data[end:min(end+windowBytes, len(data))]
		for _, terminator := range []byte{'\n', '\r'} {
			if index := bytes.IndexByte(window, terminator); index >= 0 {
				window = window[:index]
			}
		}
		end += len(window)
	}
	rest := data[end:]
	if len(data) == 0 || len(rest) < len("\r\r\n") && !atEOF {
		return 0, nil, nil
	}
	for _, terminator := range []string{"\r\r\n", "\r\n"} {
		if bytes.HasPrefix(rest, []byte(terminator)) {
			return end + len(terminator), data[:end], nil
		}
	}
	return min(end+1, len(data)), data[:end], nil
}

// tokenizer splits delimited text into records. Unlike encoding/csv, it reports which fields were quoted, bounds a
// record's size, and tolerates stray quotes within one line without letting an open quote consume the following rows.
type tokenizer struct {
	lines     *lineReader
	separator byte
	fields    []string
	hasRecord bool // one that is neither blank nor a comment has been read
	// isFromR reports a fully quoted header. R writes that, and then an unquoted NA is a null even among text.
	isFromR bool
	// joinsTimestamps keeps a date and the time after it in one field of a whitespace table.
	joinsTimestamps bool
}

// splitLine splits one line.
func splitLine(line string, separator byte) []string {
	t := tokenizer{separator: separator}
	r, _ := t.split(line, false) // Only reading further lines can fail.
	return r.fields
}

func (t *tokenizer) readRecord() (record, error) {
	line, err := t.lines.readLine()
	if err != nil {
		return record{}, err
	}
	lineNumber := t.lines.lineNumber
	trimmed := t.skipPadding(line)
	hasHash := strings.HasPrefix(trimmed, "#")
	if t.separator == whitespace && (strings.HasPrefix(trimmed, "# ") || strings.HasPrefix(trimmed, "#\t")) {
		return record{fields: []string{"# " + strings.TrimSpace(trimmed[1:])}, line: lineNumber}, nil
	}
	r, err := t.split(line, !hasHash)
	if err != nil {
		return record{}, err
	}
	r.line = lineNumber
	if !t.hasRecord && !hasHash && !r.isBlank() {
		t.hasRecord = true
		t.isFromR = r.isAllQuoted
	}
	return r, checkColumnCount(len(r.fields))
}

// skipPadding removes the leading spaces and tabs that are not separators of their own.
func (t *tokenizer) skipPadding(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t' && t.separator != '\t') {
		text = text[1:]
	}
	return text
}

// findSeparator returns the index of the first separator in text, or its length.
func (t *tokenizer) findSeparator(text string) int {
	if t.separator != whitespace {
		if index := strings.IndexByte(text, t.separator); index >= 0 {
			return index
		}
		return len(text)
	}
	index := 0
	for index < len(text) && text[index] != ' ' && text[index] != '\t' {
		index++
	}
	return index
}

// split returns the record that starts with line. If isMultiline, a quoted field may continue on the next lines.
func (t *tokenizer) split(line string, isMultiline bool) (r record, err error) {
	r.fields = t.fields[:0]
	quotedCount := 0
	recordBytes := len(line)
	for rest := t.skipPadding(line); len(r.fields) <= MaxColumns; rest = t.skipPadding(rest[1:]) {
		var field string
		if rest != "" && rest[0] == '"' {
			if field, rest, err = t.cutQuotedField(rest, isMultiline, &recordBytes); err != nil {
				return r, err
			}
			r.startsQuoted = r.startsQuoted || len(r.fields) == 0
			quotedCount++
		} else {
			end := t.findSeparator(rest)
			if t.joinsTimestamps {
				end = t.extendTimestamp(rest, end)
			}
			field, rest = rest[:end], rest[end:]
			if t.isFromR && field == "NA" {
				field = ""
				r.hasExplicitNull = true
			}
		}
		r.fields = append(r.fields, field)
		if rest == "" || t.separator == whitespace && t.skipPadding(rest) == "" {
			break
		}
	}
	r.isAllQuoted = quotedCount == len(r.fields)
	// pandas writes a missing value in a single column as "", to distinguish it from a blank line.
	r.hasExplicitNull = r.hasExplicitNull || quotedCount > 0 && (len(r.fields) == 1 || t.separator == whitespace)
	t.fields = r.fields
	return r, nil
}

// extendTimestamp returns the end of the time of day that follows if text[:end] is a date, and otherwise end.
func (t *tokenizer) extendTimestamp(text string, end int) int {
	if end == len(text) {
		return end
	}
	extendedEnd := end + 1 + t.findSeparator(text[end+1:])
	if extendedEnd > end+1 && strings.Contains(text[end:extendedEnd], ":") {
		if class := classifyField(text[:extendedEnd]); class == classTime || class == classAmbiguousTime {
			return extendedEnd
		}
	}
	return end
}

// cutQuotedField returns the field that text's opening quote starts, and the text from the next separator on.
func (t *tokenizer) cutQuotedField(text string, isMultiline bool, recordBytes *int) (field, rest string, err error) {
	var previousLines strings.Builder
	startLine := 0
	hasStrayQuote := false
	for rest = text[1:]; ; {
		end, isStray := t.findClosingQuote(rest)
		hasStrayQuote = hasStrayQuote || isStray
		if hasStrayQuote && startLine > 0 {
			break
		}
		if end >= 0 {
			field, rest = rest[:end], rest[end+1:]
			if startLine > 0 {
				field = previousLines.String() + field
			}
			if t.separator != whitespace {
				rest = t.skipPadding(rest)
			}
			return t.unescapeQuotes(field), rest, nil
		}
		if hasStrayQuote || !isMultiline { // The quote is part of an unquoted field, as in "Big" Ben.
			end = t.findSeparator(text)
			return text[:end], text[end:], nil
		}
		if startLine == 0 {
			startLine = t.lines.lineNumber
		}
		previousLines.WriteString(rest + "\n")
		if rest, err = t.lines.readLine(); isEnd(err) {
			break
		} else if err != nil {
			return "", "", err
		}
		if *recordBytes += len(rest) + 1; *recordBytes > MaxRowBytes {
			return "", "", fmt.Errorf("line %d opens a quote that exceeds a row's limit of %d MiB: close it or remove it",
				startLine, MaxRowBytes>>20)
		}
	}
	return "", "", fmt.Errorf("line %d opens a quote that is not properly closed: close it or remove it", startLine)
}

// findClosingQuote returns the index of the first unescaped quote that precedes a separator or the end of text, or -1.
// hasStray reports an unescaped quote before it.
func (t *tokenizer) findClosingQuote(text string) (index int, hasStray bool) {
	for start := 0; ; start = index + 1 {
		offset := strings.IndexByte(text[start:], '"')
		if offset < 0 {
			return -1, hasStray
		}
		index = start + offset
		after := text[index+1:]
		trimmed := t.skipPadding(after)
		switch {
		case t.hasBackslashEscapes() && index > 0 && text[index-1] == '\\' && strings.Contains(after, `"`):
		case strings.HasPrefix(after, `"`):
			index++
		case trimmed == "" || trimmed[0] == t.separator || t.separator == whitespace && len(trimmed) < len(after):
			return index, hasStray
		default:
			hasStray = true
		}
	}
}

// hasBackslashEscapes reports the output of R's write.table, which writes a quote inside a field as \".
func (t *tokenizer) hasBackslashEscapes() bool {
	return t.isFromR && (t.separator == whitespace || t.separator == '\t')
}

func (t *tokenizer) unescapeQuotes(field string) string {
	if t.hasBackslashEscapes() {
		field = strings.ReplaceAll(field, `\"`, `"`)
	}
	return strings.ReplaceAll(field, `""`, `"`)
}
