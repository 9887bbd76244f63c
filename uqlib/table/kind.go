package table

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Kind is the meaning of a column's values.
type Kind int

// The kinds of columns, with the methods of [Column] that read them.
const (
	KindNumber     Kind = iota // Values
	KindBoolean                // Values
	KindTime                   // Times
	KindText                   // Labels
	KindImage                  // Images
	KindUnreadable             // Err
)

func (k Kind) String() string {
	return [...]string{"number", "boolean", "time", "text", "image", "unreadable"}[k]
}

// Kind returns the type that the file declares, or infers it from text. The majority of the fields decides, so that a
// typo leaves a column numeric and [Column.Values] reports it. A column without any value is numeric.
// Two chunks of one text column may differ in kind; the methods that read values do not depend on it.
func (c *Column) Kind() Kind {
	switch c.storage {
	case storageUntyped, storageString:
		return c.inferKind()
	case storageBoolean:
		return KindBoolean
	case storageDate, storageTimestamp:
		return KindTime
	case storageImage:
		return KindImage
	case storageUnreadable:
		return KindUnreadable
	}
	return KindNumber
}

func (c *Column) inferKind() Kind {
	counts := countClasses(c.classes)
	presentCount := counts.countPresent()
	numberCount := counts.countNumbers()
	switch {
	case numberCount == presentCount || counts[classDuration] == presentCount:
		return KindNumber
	case counts[classBoolean]+numberCount == presentCount && c.hasOnlyZerosAndOnes() && c.hasConsistentBooleans():
		return KindBoolean
	case 2*(counts[classTime]+counts[classAmbiguousTime]) > presentCount:
		return KindTime
	case c.hasMixedIdentifiers():
		return KindText
	case 2*numberCount >= presentCount || c.hasMostlyDistinctNumbers():
		return KindNumber
	}
	return KindText
}

// hasConsistentBooleans distinguishes the booleans T and F, or Y and N, from letter codes such as F alone or F and Y.
func (c *Column) hasConsistentBooleans() bool {
	letters := map[string]bool{}
	hasWords := false
	for row, class := range c.classes {
		if class != classBoolean {
			continue
		}
		if text := strings.TrimSpace(c.Text(row)); len(text) == 1 {
			letters[text] = true
		} else {
			hasWords = true
		}
	}
	isPair := len(letters) == 2 && (letters["T"] && letters["F"] || letters["t"] && letters["f"] ||
		letters["Y"] && letters["N"] || letters["y"] && letters["n"])
	return hasWords || isPair
}

var identifierNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(id|name|index|^no\.?|^nr\.?|^row|^n)$`)
})

// hasMixedIdentifiers reports whether the column mixes integers with codes such as 2011ax. A single distinct code is a
// typo, unless the column is named as an identifier.
func (c *Column) hasMixedIdentifiers() bool {
	firstCode := ""
	hasSeveralCodes := false
	for row, class := range c.classes {
		if class.isNumeric() && c.values[row] != math.Trunc(c.values[row]) {
			return false
		}
		if class != classWord || hasSeveralCodes {
			continue
		}
		if text := c.Text(row); strings.ContainsFunc(text, unicode.IsDigit) {
			if firstCode == "" {
				firstCode = text
			}
			hasSeveralCodes = text != firstCode
		}
	}
	return hasSeveralCodes || firstCode != "" && identifierNamePattern().MatchString(c.Name)
}

// hasMostlyDistinctNumbers recognizes measurements among many repetitions of a word such as "unknown".
func (c *Column) hasMostlyDistinctNumbers() bool {
	const maxNumericCodes = 10
	numbers := map[float64]bool{}
	for row, class := range c.classes {
		if class == classNumber || class == classFormattedNumber {
			numbers[c.values[row]] = true
		}
	}
	if len(numbers) <= maxNumericCodes {
		return false
	}
	words := map[string]bool{}
	for row, class := range c.classes {
		if class.isWord() {
			words[c.Text(row)] = true
		}
	}
	return len(numbers) > len(words)
}
