package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	timestampLayout  = "2006-01-02 15:04:05.999999999"
	day              = 24 * time.Hour
	secondsPerMinute = 60
	monthsPerYear    = 12
	hoursPerHalfDay  = 12
)

// dateOrder is the order of the day and the month in a date such as 01/02/2024.
type dateOrder uint8

const (
	orderUnknown dateOrder = iota
	orderDayFirst
	orderMonthFirst
)

// convertTicks returns the time that is count ticks after the start of 1970.
func convertTicks(count int64, tick time.Duration) time.Time {
	if tick >= time.Second {
		return time.Unix(count*int64(tick/time.Second), 0).UTC()
	}
	ticksPerSecond := int64(time.Second / tick)
	return time.Unix(count/ticksPerSecond, count%ticksPerSecond*int64(tick)).UTC()
}

func convertToSeconds(t time.Time) float64 {
	return float64(t.Unix()) + float64(t.Nanosecond())/float64(time.Second)
}

// convertToMicroseconds rounds seconds to the finest unit that a float64 resolves in a present-day date.
func convertToMicroseconds(seconds float64) int64 {
	return int64(math.Round(seconds * float64(time.Second/time.Microsecond)))
}

// formatTime formats t in ISO 8601, omitting a time of midnight.
func formatTime(t time.Time) string {
	return strings.TrimSuffix(t.UTC().Format(timestampLayout), " 00:00:00")
}

// formatDuration formats a duration as hh:mm:ss, with any fraction of a second.
func formatDuration(duration time.Duration) string {
	sign := ""
	if duration < 0 {
		sign = "-"
	}
	duration = duration.Abs()
	return fmt.Sprintf(
		"%s%02d:%s",
		sign,
		duration/time.Hour,
		time.Time{}.Add(duration%time.Hour).Format("04:05.999999999"),
	)
}

// parseDuration parses [-]h:mm[:ss[.fff]] as seconds.
func parseDuration(text string) (seconds float64, ok bool) {
	unsigned := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "+")
	clock, rest, ok := cutClock(unsigned)
	if text[0] == '-' {
		clock = -clock
	}
	return convertToSeconds(convertTicks(int64(clock), time.Nanosecond)), ok && rest == ""
}

// cutClock parses h:mm[:ss[.fff]] at the start of text.
func cutClock(text string) (clock time.Duration, rest string, ok bool) {
	const maxHourDigits, nanosecondDigits = 6, 9
	hours, rest := cutDigits(text)
	if hours == "" || len(hours) > maxHourDigits || !strings.HasPrefix(rest, ":") {
		return 0, "", false
	}
	clock = time.Duration(parseDigits(hours)) * time.Hour
	for _, unit := range []time.Duration{time.Minute, time.Second} {
		if !strings.HasPrefix(rest, ":") {
			return clock, rest, true
		}
		var digits string
		if digits, rest = cutDigits(rest[1:]); len(digits) != 2 || parseDigits(digits) > secondsPerMinute {
			return 0, "", false
		}
		clock += time.Duration(parseDigits(digits)) * unit
	}
	if strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ",") {
		var fraction string
		fraction, rest = cutDigits(rest[1:])
		fraction = fraction[:min(len(fraction), nanosecondDigits)]
		clock += time.Duration(parseDigits(fraction) * int(math.Pow10(nanosecondDigits-len(fraction))))
	}
	return clock, rest, true
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// parseDigits returns the value of a few digits, and 0 for any other text.
func parseDigits(digits string) int {
	if !isDigits(digits) {
		return 0
	}
	value, _ := strconv.Atoi(digits) // An overflow gives the largest int, which no date accepts.
	return value
}

// cutDateToken returns the digits or the letters at the start of text, and the separator characters after them.
func cutDateToken(text string) (token, separator, rest string) {
	token, rest = cutDigits(text)
	if token == "" {
		end := 0
		for end < len(text) && text[end]|0x20 >= 'a' && text[end]|0x20 <= 'z' {
			end++
		}
		token, rest = text[:end], text[end:]
	}
	trimmed := strings.TrimLeft(rest, "-/., ")
	return token, rest[:len(rest)-len(trimmed)], trimmed
}

// parseMonthName returns the number of an English month name or its abbreviation, or 0.
func parseMonthName(token string) int {
	const minLength = 3
	for month := time.January; month <= time.December && len(token) >= minLength && !isDigit(token[0]); month++ {
		if name := month.String(); len(token) <= len(name) && strings.EqualFold(token, name[:len(token)]) {
			return int(month)
		}
	}
	return 0
}

// parseTime parses a date with an optional time and zone. It returns classWord for any other text.
func parseTime(text string, order dateOrder, found *evidence) (fieldClass, float64) {
	const yearLength = 4
	first, separator, rest := cutDateToken(text)
	second, secondSeparator, rest := cutDateToken(rest)
	third, rest := cutDigits(rest)
	if separator == "" || secondSeparator == "" || third == "" {
		return classWord, math.NaN()
	}
	clock, ok := parseTimeOfDay(rest)
	if !ok {
		return classWord, math.NaN()
	}
	isNumeric := separator == secondSeparator && (separator == "-" || separator == "/" || separator == ".") &&
		len(second) <= 2
	yearToken, dayToken := third, first
	month := parseMonthName(second)
	impliedOrder := orderUnknown
	class := classTime
	switch {
	case len(first) == yearLength && isDigits(first) && (isNumeric || month != 0):
		yearToken, dayToken = first, third
		month = max(month, parseDigits(second))
	case month != 0:
	case parseMonthName(first) != 0:
		month, dayToken = parseMonthName(first), second
	case !isNumeric || len(first) > 2:
		return classWord, math.NaN()
	case len(third) != yearLength && separator != "/" && (separator != "." || len(first+second) != 4):
		return classWord, math.NaN() // A version such as 1.2.10, or 24-01-31 in an unknown order.
	default:
		if order == orderUnknown {
			impliedOrder = inferDateOrder(parseDigits(first), parseDigits(second), separator)
			order = impliedOrder
		}
		month = parseDigits(second)
		if order == orderMonthFirst {
			month, dayToken = parseDigits(first), second
		}
		if order == orderUnknown && parseDigits(first) != parseDigits(second) {
			class = classAmbiguousTime
		}
	}
	date, ok := makeDate(yearToken, month, dayToken)
	if !ok {
		return classWord, math.NaN()
	}
	if found.dateOrder == orderUnknown {
		found.dateOrder = impliedOrder
	}
	return class, convertToSeconds(date.Add(clock))
}

// inferDateOrder returns the order that a date's first two numbers prove. Dates with points have the day first.
func inferDateOrder(first, second int, separator string) dateOrder {
	switch {
	case second > monthsPerYear:
		return orderMonthFirst
	case first > monthsPerYear || separator == ".":
		return orderDayFirst
	}
	return orderUnknown
}

// makeDate validates a date. A two-digit year is between 1969 and 2068, as in POSIX.
func makeDate(yearToken string, month int, dayToken string) (date time.Time, ok bool) {
	const pivotYear, century = 1969, 100
	year := parseDigits(yearToken)
	switch len(yearToken) {
	case 2:
		year = pivotYear + (year+century-pivotYear%century)%century
	case 4:
	default:
		return date, false
	}
	dayOfMonth := parseDigits(dayToken)
	date = time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	_, actualMonth, actualDay := date.Date()
	return date, len(dayToken) <= 2 && int(actualMonth) == month && actualDay == dayOfMonth
}

// parseTimeOfDay parses what follows a date, such as "T10:20:30+01:00" or " 3:05 PM", as an offset from midnight UTC.
func parseTimeOfDay(text string) (clock time.Duration, ok bool) {
	if text == "" {
		return 0, true
	}
	clock, suffix, ok := cutClock(strings.TrimLeft(text, "T ,"))
	if !ok || clock > day {
		return 0, false
	}
	switch suffix = strings.ToUpper(strings.TrimSpace(suffix)); suffix {
	case "", "Z", "UTC", "GMT":
		return clock, true
	case "AM":
		return clock % (hoursPerHalfDay * time.Hour), true
	case "PM":
		return clock%(hoursPerHalfDay*time.Hour) + hoursPerHalfDay*time.Hour, true
	}
	zone := strings.Replace(suffix[1:], ":", "", 1)
	if suffix[0] != '+' && suffix[0] != '-' || !isDigits(zone) || len(zone) != 2 && len(zone) != 4 {
		return 0, false
	}
	offset := time.Duration(parseDigits(zone[:2]))*time.Hour + time.Duration(parseDigits(zone[2:]))*time.Minute
	if suffix[0] == '-' {
		offset = -offset
	}
	return clock - offset, true
}
