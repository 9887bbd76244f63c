package table

import (
	"math"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// fieldClass is the result of parsing one field.
type fieldClass uint8

const (
	classNull            fieldClass = iota // empty, or a null of a binary format
	classPlaceholder                       // NA, None, ? or an infinity: missing among numbers, but possibly a label
	classNumber                            // a plain decimal number, or a binary one
	classFormattedNumber                   // with thousands separators, a typographic minus or a Fortran exponent
	classMalformedNumber                   // meant as a number, but ambiguous or decorated: $1,200
	classBoolean
	classTime
	classAmbiguousTime // 01/02/2024
	classDuration      // h:mm:ss
	classWord
	classCount
)

func (c fieldClass) isMissing() bool { return c <= classPlaceholder }
func (c fieldClass) isNumeric() bool { return c >= classNumber && c <= classMalformedNumber }
func (c fieldClass) isWord() bool    { return c >= classBoolean }

// classCounts is a histogram of field classes.
type classCounts [classCount]int

func countClasses(classes []fieldClass) (counts classCounts) {
	for _, class := range classes {
		counts[class]++
	}
	return counts
}

func (c classCounts) countNumbers() int {
	return c[classNumber] + c[classFormattedNumber] + c[classMalformedNumber]
}

func (c classCounts) countPresent() (count int) {
	for _, classTotal := range c[classNumber:] {
		count += classTotal
	}
	return count
}

// notation holds the conventions by which a column's text is parsed.
type notation struct {
	decimalMark     byte // '.' or ',' if an option or the file's first rows establish it; otherwise 0
	groupsThousands bool // 1,234 with a decimal point, or 1.234 with a decimal comma, is an integer
	dateOrder       dateOrder
}

// evidence is what fields reveal about their column's notation.
type evidence struct {
	hasFraction        bool
	hasThousandsMark   bool // in a number that has only one reading, such as 1,234.5
	hasAmbiguousNumber bool
	dateOrder          dateOrder
}

// parseFields fills c.classes and c.values from c.text. If some fields establish the notation that others leave
// ambiguous, it updates c.notation and parses again.
func (c *Column) parseFields() {
	c.classes = make([]fieldClass, c.rowCount)
	c.values = make([]float64, c.rowCount)
	for {
		var found evidence
		for row := range c.classes {
			c.classes[row], c.values[row] = parseField(c.text[c.offsets[row]:c.offsets[row+1]], c.notation, &found)
		}
		refined := c.notation
		if found.hasThousandsMark || found.hasAmbiguousNumber && !found.hasFraction && refined.decimalMark != 0 {
			refined.groupsThousands = true
		}
		if refined.dateOrder == orderUnknown {
			refined.dateOrder = found.dateOrder
		}
		if refined == c.notation {
			return
		}
		c.notation = refined
	}
}

// parseField returns a field's class and its value, which is NaN for the classes that have none.
func parseField(text string, n notation, found *evidence) (fieldClass, float64) {
	if value, ok := parsePlainNumber(text, n, found); ok {
		return classNumber, value
	}
	text = csvout.Unescape(strings.TrimSpace(text))
	if text == "" {
		return classNull, math.NaN()
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) || text[0] == '#' {
		return parseKeyword(text)
	}
	if value, ok := parsePlainNumber(text, n, found); ok {
		return classNumber, value
	}
	if class, seconds := parseTime(text, n.dateOrder, found); class != classWord {
		return class, seconds
	}
	if seconds, ok := parseDuration(text); ok {
		return classDuration, seconds
	}
	return parseFormattedNumber(text, n, found)
}

// classifyField parses a field whose notation is not known yet.
func classifyField(text string) fieldClass {
	class, _ := parseField(text, notation{}, new(evidence))
	return class
}

// parseKeyword recognizes placeholders and booleans.
func parseKeyword(text string) (fieldClass, float64) {
	if text == uncalculatedFormula {
		return classMalformedNumber, math.NaN()
	}
	var buffer [len("+infinity")]byte
	if len(text) > len(buffer) {
		return classWord, math.NaN()
	}
	lowerCase := buffer[:copy(buffer[:], text)]
	for i, char := range lowerCase {
		if 'A' <= char && char <= 'Z' {
			lowerCase[i] += 'a' - 'A'
		}
	}
	switch string(lowerCase) {
	case "na", "n/a", "n.a.", "<na>", "nan", "-nan", "+nan", "nat", "null", `\n`, "none", "missing", "?", "-", "--", "---",
		"–", "—", ".", "..", "...", "indef", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity":
		return classPlaceholder, math.NaN()
	case "true", "t", "yes", "y", ".true.", "wahr", "vrai", "verdadero":
		return classBoolean, 1
	case "false", "f", "no", "n", ".false.", "falsch", "faux", "falso":
		return classBoolean, 0
	}
	if isSheetError(text) {
		return classPlaceholder, math.NaN()
	}
	return classWord, math.NaN()
}

func isSheetError(text string) bool {
	switch text {
	case "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!":
		return true
	}
	return false
}

func isTrueOrFalse(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// formatBoolean spells a boolean as pandas does in CSV.
func formatBoolean(value bool) string {
	if value {
		return "True"
	}
	return "False"
}

// NormalizeLabel returns the spelling that a category has in [Column.Labels]: trimmed, in Unicode's composed form and
// canonical width, with 2.0 as 2, TRUE as True and dates in ISO 8601.
// A missing value such as NaN or null gives the empty string; NA and None are labels.
func NormalizeLabel(text string) string {
	class, value := parseField(text, notation{}, new(evidence))
	return formatLabel(text, class, value)
}

func formatLabel(text string, class fieldClass, value float64) string {
	text = csvout.Unescape(strings.TrimSpace(text))
	switch class {
	case classPlaceholder:
		switch text {
		case "NaN", "nan", "NaT", "<NA>", "N/A", "n/a", "null", "NULL", `\N`, "--":
			return ""
		}
		if isSheetError(text) {
			return ""
		}
	case classNumber, classFormattedNumber:
		if !isNumericCode(text, value) {
			return string(csvout.AppendFloat(nil, value+0, 64)) // Adding 0 turns −0 into 0.
		}
	case classBoolean:
		if isTrueOrFalse(text) {
			return formatBoolean(value != 0)
		}
	case classTime:
		return formatTime(time.UnixMicro(convertToMicroseconds(value)))
	}
	return norm.NFC.String(width.Fold.String(strings.ReplaceAll(text, "\u00a0", " ")))
}

// isNumericCode reports whether a number's text has information that its value lacks: leading zeros, or more digits
// than a float64 holds.
func isNumericCode(text string, value float64) bool {
	return len(text) > 1 && text[0] == '0' && isDigit(text[1]) || math.Abs(value) >= maxExactInteger
}
