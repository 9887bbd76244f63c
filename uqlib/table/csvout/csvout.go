// Package csvout writes results as CSV that is safe to open in a spreadsheet.
//
// It takes one field at a time and allocates nothing for it, which encoding/csv's records of strings do not allow.
package csvout

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"
)

const bufferBytes = 1 << 16

// Writer writes rows field by field. Flush must follow the last row.
type Writer struct {
	// DecimalComma separates fields by semicolons and writes 1.5 as 1,5. Set it before the first field.
	DecimalComma bool
	// TabSeparated separates fields by tabs. Set it before the first field.
	TabSeparated bool

	out        io.Writer
	buffer     []byte
	fieldCount int // in the current row
	err        error
}

// NewWriter returns a Writer of comma-separated UTF-8 with LF line ends.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Text writes each string as one field. Text that a spreadsheet would run as a formula, because it starts
// with =, +, - or @, gets an apostrophe in front. Numbers such as -1.5 are written as they are.
func (w *Writer) Text(fields ...string) {
	for _, field := range fields {
		w.startField()
		if w.isNumber(field) {
			w.buffer = append(w.buffer, field...)
			continue
		}
		if trimmed := strings.TrimSpace(field); isFormula(trimmed) && !w.isNumber(trimmed) {
			field = "'" + field
		}
		// Every separator that a spreadsheet may split at is quoted, so that no formula starts inside a field.
		// A leading # is quoted, so that the row is not read as a comment.
		if strings.ContainsAny(field, ",;\t\"\r\n") || w.fieldCount == 1 && strings.HasPrefix(field, "#") {
			field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
		}
		w.buffer = append(w.buffer, field...)
	}
}

func isFormula(text string) bool { return len(text) > 1 && strings.IndexByte("=+-@", text[0]) >= 0 }

// Unescape removes the apostrophe that [Writer.Text] puts before a formula.
func Unescape(field string) string {
	if formula, ok := strings.CutPrefix(field, "'"); ok && isFormula(formula) {
		return formula
	}
	return field
}

// Float writes each value as one field, with the fewest digits that read back as the same float64.
func (w *Writer) Float(values ...float64) {
	for _, v := range values {
		w.startField()
		start := len(w.buffer)
		w.buffer = AppendFloat(w.buffer, v, 64)
		if w.DecimalComma {
			if i := bytes.IndexByte(w.buffer[start:], '.'); i >= 0 {
				w.buffer[start+i] = ','
			}
		}
	}
}

// EndRow ends the current row. It returns the first error that writing has had.
func (w *Writer) EndRow() error {
	w.buffer = append(w.buffer, '\n')
	w.fieldCount = 0
	if len(w.buffer) >= bufferBytes {
		return w.Flush()
	}
	return w.err
}

// Flush writes what is buffered. It returns the first error that writing has had.
func (w *Writer) Flush() error {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}

// AppendFloat appends the fewest digits that identify v among floats of bitSize 32 or 64.
// Only magnitudes below 1e-4 or from 1e16 get an exponent.
func AppendFloat(text []byte, v float64, bitSize int) []byte {
	format := byte('f')
	if size := math.Abs(v); size != 0 && (size < 1e-4 || size >= 1e16) {
		format = 'e'
	}
	return strconv.AppendFloat(text, v, format, -1, bitSize)
}

func (w *Writer) startField() {
	switch {
	case w.fieldCount == 0:
	case w.TabSeparated:
		w.buffer = append(w.buffer, '\t')
	case w.DecimalComma:
		w.buffer = append(w.buffer, ';')
	default:
		w.buffer = append(w.buffer, ',')
	}
	w.fieldCount++
}

// isNumber reports whether s is a signed decimal number, with or without an exponent.
func (w *Writer) isNumber(s string) bool {
	start := skipSign(s, 0)
	i := skipDigits(s, start)
	digits := i - start
	if i < len(s) && (s[i] == '.' || s[i] == ',' && w.DecimalComma) {
		start = i + 1
		i = skipDigits(s, start)
		digits += i - start
	}
	if digits > 0 && i < len(s) && (s[i] == 'e' || s[i] == 'E') {
		start = skipSign(s, i+1)
		i = skipDigits(s, start)
		digits = i - start
	}
	return digits > 0 && i == len(s)
}

func skipSign(s string, i int) int {
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		return i + 1
	}
	return i
}

func skipDigits(s string, i int) int {
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return i
}
