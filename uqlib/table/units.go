package table

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// unitSymbolPattern matches one unit symbol, such as km, and the unit and type names that archives put under a header.
var unitSymbolPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		prefixes = `[fpnuµμmcdhkMGT]?`
		symbols  = `m|g|s|A|K|N|J|W|V|C|F|T|L|l|M|S|H|Hz|Pa|Ω|Ohm|ohm|mol|eV|bar|rad|sr|pc|Jy|mag|as|yr|Wh|Ah|cal|Gy|Sv|Bq|B`
		words    = `h|d|hr|min|sec|secs|seconds?|minutes?|hours?|days?|weeks?|months?|years?|deg|degrees?|deg[cf]|celsius|` +
			`kelvin|arcsec|arcmin|dex|au|aa|å|angstrom|erg|sol(mass|lum|rad)|[mlr]_?(sun|earth|jup)|pix|pixels?|px|ct|` +
			`counts?|adu|electron|[mb]?jd|nanomaggies|nanomaggy|ppm|ppb|percent|pct|rpm|psi|atm|torr|mmhg|db|in|inch|ft|` +
			`lbs?|oz|mph|mi|kg|mm|cm|km|ml|nm|kwh|meters?|metres?|grams?|usd|eur|gbp|units?|unitless|dimensionless|ratio|` +
			`iu|arb|od|cps|cfu|wt|vol|knots?|kcal|bpm|volts?|watts?|` +
			`char|string|str|text|int|integer|long|float|double|real|bool|boolean|date`
	)
	return regexp.MustCompile(`^(` + prefixes + `(` + symbols + `)|(?i:` + words + `))$`)
})

// isUnit reports whether field is bracketed, or an expression of unit symbols such as km/s or g.cm**-3.
func isUnit(field string) bool {
	field = strings.TrimSpace(field)
	if field == "" {
		return false
	}
	if strings.Contains("[({", field[:1]) ||
		strings.ContainsAny(field, "°%‰$€£") && !strings.ContainsAny(field, "0123456789") {
		return true
	}
	symbols := strings.FieldsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	knownCount := record{fields: symbols}.countFields(unitSymbolPattern().MatchString)
	return knownCount > 0 && (knownCount == len(symbols) || strings.ContainsAny(field, "/^"))
}

// isUnitList reports whether at least half of the fields that are not missing are units, or a word repeats.
// Names do not repeat, but units often do.
func isUnitList(fields []string) bool {
	var presentCount, unitCount int
	hasRepetition := false
	words := map[string]bool{}
	for _, field := range fields {
		class := classifyField(field)
		if class.isMissing() {
			continue
		}
		presentCount++
		if isUnit(field) {
			unitCount++
		} else if class.isNumeric() {
			if strings.TrimSpace(field) != "1" { // the dimensionless unit
				return false
			}
			continue
		}
		hasRepetition = hasRepetition || words[field]
		words[field] = true
	}
	return unitCount > 0 && (2*unitCount >= presentCount || hasRepetition)
}
