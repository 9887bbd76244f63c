package table

import (
	"errors"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"
)

const (
	missingValueProblem = "is a missing value: fill it in or remove the row"
	// maxExactInteger bounds the integers that a float64 represents without gaps.
	maxExactInteger = 1 << 53
	// maxExactDigits is the number of decimal digits that always fit below maxExactInteger.
	maxExactDigits = 15
	// maxUint64Digits is the number of decimal digits that always fit a uint64.
	maxUint64Digits = 19
	// maxExactExponent is the largest power of ten that a float64 represents exactly.
	maxExactExponent = 22
	// groupLength is the number of digits after a thousands separator.
	groupLength = 3
)

// decoratedNumberPattern matches numbers with thousands separators, currency or percent signs, limits or brackets.
var decoratedNumberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-−+(<>=~≈≤≥\p{Sc}\pZ]*(\p{Nd}+|\d{1,3}([,.'’\pZ]\d{3})+)([.,]\p{Nd}+)?` +
		`([eE][-+]?\d+)?[-)%\p{Sc}\pZ]*$`)
})

func isDigit(char byte) bool { return char-'0' <= 9 }

// parsePlainNumber parses a finite number of the form -12.5e3. With a decimal comma it also accepts a decimal point,
// unless that could separate thousands.
func parsePlainNumber(text string, n notation, found *evidence) (value float64, ok bool) {
	start := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	var mantissa uint64
	end := start
	for ; end < len(text) && isDigit(text[end]); end++ {
		mantissa = 10*mantissa + uint64(text[end]-'0')
	}
	digitCount := end - start
	markIndex := end
	fractionLength := 0
	if end < len(text) && (text[end] == '.' || text[end] == ',' && n.decimalMark == ',') {
		for end++; end < len(text) && isDigit(text[end]); end++ {
			mantissa = 10*mantissa + uint64(text[end]-'0')
		}
		fractionLength = end - markIndex - 1
		digitCount += fractionLength
	}
	if digitCount == 0 || n.decimalMark == ',' && mayGroupThousands(text, ".") {
		return 0, false
	}
	switch {
	case end == len(text) && digitCount <= maxUint64Digits:
		value = divideByPowerOfTen(mantissa, fractionLength)
		if text[0] == '-' {
			value = -value
		}
	case end == len(text) || text[end] == 'e' || text[end] == 'E':
		if markIndex < end && text[markIndex] == ',' {
			text = text[:markIndex] + "." + text[markIndex+1:]
		}
		var err error
		if value, err = strconv.ParseFloat(text, 64); err != nil || strings.Contains(text[end:], "_") {
			return 0, false
		}
	default:
		return 0, false
	}
	found.hasFraction = found.hasFraction || fractionLength > 0
	return value, true
}

// divideByPowerOfTen returns the float64 nearest to mantissa/10^exponent, for an exponent up to maxUint64Digits.
// It saves strconv.ParseFloat's second scan of the digits, which would be most of the time of reading a table.
func divideByPowerOfTen(mantissa uint64, exponent int) float64 {
	if mantissa < maxExactInteger { // Both operands are exact, so the quotient is correctly rounded.
		return float64(mantissa) / math.Pow10(exponent)
	}
	divisor := uint64(math.Pow10(exponent))
	mantissaShift, divisorShift := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(divisor)
	mantissa <<= mantissaShift
	quotient, remainder := bits.Div64(mantissa>>1, mantissa<<63, divisor<<divisorShift) // 63 or 64 significant bits
	if remainder != 0 {
		quotient |= 1 // The sticky bit keeps the conversion from mistaking it for a tie.
	}
	return math.Ldexp(float64(quotient), divisorShift-mantissaShift-63)
}

// parseFormattedNumber classifies trimmed text that has a digit, but is neither a plain number nor a time.
func parseFormattedNumber(text string, n notation, found *evidence) (fieldClass, float64) {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && !strings.ContainsRune("eEdD", r) }) {
		return classWord, math.NaN()
	}
	text = strings.ReplaceAll(width.Narrow.String(text), "−", "-")
	if strings.Contains(text, ".") {
		text = strings.Replace(strings.ToUpper(text), "D", "E", 1) // Fortran's 1.5D+03
	}
	if value, ok := parsePlainNumber(text, n, found); ok {
		return classFormattedNumber, value
	}
	if number, ok := parseGroupedNumber(text); ok {
		thousandsMark := ','
		if n.decimalMark == ',' {
			thousandsMark = '.'
		}
		switch {
		case number.separator != ',' && number.separator != '.':
		case number.separator != thousandsMark:
			return classMalformedNumber, math.NaN()
		case !number.isAmbiguous:
			found.hasThousandsMark = true
		case !n.groupsThousands:
			found.hasAmbiguousNumber = true
			return classMalformedNumber, math.NaN()
		}
		return classFormattedNumber, number.value
	}
	if decoratedNumberPattern().MatchString(text) {
		return classMalformedNumber, math.NaN()
	}
	return classWord, math.NaN()
}

// groupedNumber is a number with thousands separators.
type groupedNumber struct {
	value       float64
	separator   rune
	decimalMark byte // 0 without a fraction
	isAmbiguous bool // the only separator could be a decimal mark
}

// parseGroupedNumber parses 1,234.5, 1.234.567, 1 234,5, 1'234 and the Indian 1,23,456.
func parseGroupedNumber(text string) (number groupedNumber, ok bool) {
	unsigned := text
	if text != "" && (text[0] == '-' || text[0] == '+') {
		unsigned = text[1:]
	}
	for _, char := range unsigned {
		if char < '0' || char > '9' {
			number.separator = char
			break
		}
	}
	if !strings.ContainsRune(",.'’ \u00a0\u2009\u202f", number.separator) {
		return number, false
	}
	groups := strings.Split(unsigned, string(number.separator))
	last := len(groups) - 1
	fraction := ""
	if markIndex := strings.IndexAny(groups[last], ".,"); markIndex >= 0 {
		number.decimalMark = groups[last][markIndex]
		groups[last], fraction = groups[last][:markIndex], groups[last][markIndex+1:]
	}
	if len(groups[0]) == 0 || len(groups[0]) > groupLength || groups[0][0] == '0' || len(groups[last]) != groupLength {
		return number, false
	}
	for _, group := range groups[1:last] {
		isIndianGroup := number.separator == ',' && len(group) == 2 && len(groups[0]) <= 2
		if len(group) != groupLength && !isIndianGroup {
			return number, false
		}
	}
	digits := strings.Join(groups, "")
	if !isDigits(digits + fraction) {
		return number, false
	}
	number.isAmbiguous = last == 1 && number.decimalMark == 0
	value, err := strconv.ParseFloat(text[:len(text)-len(unsigned)]+digits+"."+fraction, 64)
	number.value = value
	return number, err == nil
}

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// mayGroupThousands reports whether mark could be a thousands separator, as in 1,234 but not 0,234 or 1,23.
func mayGroupThousands(text, mark string) bool {
	before, after, ok := strings.Cut(strings.TrimLeft(text, "+-−"), mark)
	return ok && len(after) == groupLength && len(before) <= groupLength && isDigits(before) && isDigits(after) &&
		before[0] != '0'
}

// detectDecimalMark returns the decimal mark that more fields prove than the other, or 0.
func detectDecimalMark(records []record) byte {
	var commaCount, pointCount int
	for _, r := range records {
		for i, field := range r.fields {
			if r.isComment || i < len(r.isStoredNumber) && r.isStoredNumber[i] {
				continue
			}
			switch findProvenDecimalMark(strings.TrimSpace(field)) {
			case ',':
				commaCount++
			case '.':
				pointCount++
			}
		}
	}
	switch {
	case commaCount > pointCount:
		return ','
	case pointCount > 0:
		return '.'
	}
	return 0
}

// findProvenDecimalMark returns the only decimal mark with which text is a number, or 0.
func findProvenDecimalMark(text string) byte {
	text = strings.ReplaceAll(text, "−", "-")
	if number, ok := parseGroupedNumber(text); ok {
		switch {
		case number.decimalMark != 0 || number.isAmbiguous:
			return number.decimalMark
		case number.separator == ',':
			return '.'
		case number.separator == '.':
			return ','
		}
	}
	if _, ok := parsePlainNumber(text, notation{decimalMark: ','}, new(evidence)); ok {
		if markIndex := strings.IndexAny(text, ".,"); markIndex >= 0 {
			return text[markIndex]
		}
	}
	return 0
}

// describeNumberError explains why a row's field is not a number, with the remedy.
func (c *Column) describeNumberError(row int) string {
	text := strings.TrimSpace(c.Text(row))
	value, err := strconv.ParseFloat(text, 64)
	hasDecimalComma := c.notation.decimalMark == ','
	switch class := c.classes[row]; {
	case text == uncalculatedFormula:
		return uncalculatedProblem
	case math.IsInf(value, 0) || errors.Is(err, strconv.ErrRange):
		return "is not finite: give a finite number or remove the row"
	case class.isMissing():
		return missingValueProblem
	case class == classTime || class == classAmbiguousTime:
		return "is a date, not a number: correct it, or name another column"
	case class != classMalformedNumber:
		return "is not a number: correct it or remove the row"
	case hasDecimalComma && mayGroupThousands(text, "."):
		return "is ambiguous among decimal commas, as the point may separate thousands: remove it or make it a comma"
	case mayGroupThousands(text, ","):
		return "is ambiguous, as the comma may separate thousands: set the decimal-point option if it does, " +
			"or else the decimal-comma option"
	case !hasDecimalComma && findProvenDecimalMark(text) == ',':
		return "has a decimal comma, unlike the numbers at the top of the file: use one decimal mark, " +
			"or set the decimal-comma option"
	}
	return "is not a plain number: write it like -1234.5, without units, limits or brackets"
}

// widenFloat32 returns the float64 nearest to the shortest decimal that identifies value, so that a float32 0.1 equals
// the 0.1 of a text file.
func widenFloat32(value float32) float64 {
	const minDigits, maxDigits = 6, 9 // the precision of a float32, and the digits that identify any
	exact := float64(value)
	if exact == 0 || !(math.Abs(exact) <= math.MaxFloat32) {
		return exact
	}
	_, binaryExponent := math.Frexp(exact)
	// The decimal exponent is this or one less.
	exponent := int(math.Floor(float64(binaryExponent) * (math.Ln2 / math.Ln10)))
	for places := minDigits - 1 - exponent; places >= 0 && places <= min(maxDigits-exponent, maxExactExponent); places++ {
		scale := math.Pow10(places)
		if rounded := math.RoundToEven(exact*scale) / scale; float32(rounded) == value {
			return rounded
		}
	}
	var buffer [24]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], exact, 'e', -1, 32)), 64) // It is valid.
	return rounded
}
