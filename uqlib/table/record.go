package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The first headRecords records, or headBytes of them, determine a table's header and decimal mark.
const (
	headRecords = 1000
	headBytes   = 8 << 20
	// headFieldBytes is what a field counts besides its text, so that a wide table has a short head.
	headFieldBytes = 64
)

// record is a row of a text file or a sheet.
type record struct {
	fields []string
	line   int
	// isStoredNumber marks the fields that a sheet stores as numbers, which always have a decimal point.
	isStoredNumber  []bool
	startsQuoted    bool
	isAllQuoted     bool
	hasExplicitNull bool // an empty field was written as "" or as the format's null
	isComment       bool
}

// recordReader splits a text file or a sheet into records.
type recordReader interface {
	// readRecord returns the next record, which is valid until the next call, or io.EOF.
	readRecord() (record, error)
}

func isFilled(field string) bool { return strings.TrimSpace(field) != "" }

func (r record) isBlank() bool { return !r.hasExplicitNull && !slices.ContainsFunc(r.fields, isFilled) }

func (r record) countFields(predicate func(string) bool) (count int) {
	for _, field := range r.fields {
		if predicate(field) {
			count++
		}
	}
	return count
}

func isNumberField(field string) bool { return classifyField(field).isNumeric() }
func isWordField(field string) bool   { return classifyField(field).isWord() }

func (r record) countFilled() int { return r.countFields(isFilled) }
func (r record) hasNumber() bool  { return slices.ContainsFunc(r.fields, isNumberField) }

// isRule reports whether r is a horizontal line, such as "----- ---" or "===+===", or a Markdown code fence.
func (r record) isRule() bool {
	if len(r.fields) == 1 && strings.HasPrefix(r.fields[0], "```") {
		return true
	}
	hasRun := false
	for _, field := range r.fields {
		if strings.Trim(field, "-=+:|_ \t") != "" {
			return false
		}
		hasRun = hasRun || strings.Contains(field, "---") || strings.Contains(field, "===") || strings.Contains(field, "___")
	}
	return hasRun
}

// cutHash returns what follows an unquoted # at the start of r, unless that is a value such as #N/A.
func (r record) cutHash() (rest string, ok bool) {
	first := strings.TrimSpace(r.fields[0])
	rest, ok = strings.CutPrefix(first, "#")
	return rest, ok && !r.startsQuoted && !isSheetError(first) && first != uncalculatedFormula
}

// hashLabelPattern matches what follows the # of a row number or a colour.
var hashLabelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+|[[:xdigit:]]{6})$`) })

// commentRules distinguish comments from rows whose first field is a label that starts with #.
type commentRules struct {
	hasHashLabels         bool // most rows start with #
	hasNumericFirstColumn bool // so #12 is a commented row
}

func (c commentRules) isComment(r record) bool {
	rest, ok := r.cutHash()
	switch {
	case !ok:
		return false
	case rest == "" || rest[0] == ' ' || rest[0] == '\t' || !r.hasNumber():
		return true
	case c.hasHashLabels:
		return false
	}
	return c.hasNumericFirstColumn || !hashLabelPattern().MatchString(rest)
}

// markComments infers the comment rules from a table's first records, and sets their isComment.
func markComments(head []record) commentRules {
	var hashCount, plainCount, numericCount int
	width := findCommonWidth(head)
	for _, r := range head {
		if r.isComment || len(r.fields) != width || !r.hasNumber() {
			continue
		}
		if _, ok := r.cutHash(); ok {
			hashCount++
			continue
		}
		plainCount++
		if isNumberField(r.fields[0]) {
			numericCount++
		}
	}
	rules := commentRules{hasNumericFirstColumn: 2*numericCount > plainCount}
	rules.hasHashLabels = hashCount > plainCount && !rules.hasNumericFirstColumn
	for i, r := range head {
		head[i].isComment = rules.isComment(r)
	}
	return rules
}

// readHead returns copies of the first maxCount records that are not blank, and any error but io.EOF.
// Certain comments are marked and not counted, because archives put hundreds of them above a table.
func readHead(records recordReader, maxCount int) (head []record, err error) {
	for count, size := 0, 0; count < maxCount && size < headBytes; {
		r, err := records.readRecord()
		if isEnd(err) {
			break
		}
		if err != nil {
			return head, err
		}
		if r.isBlank() {
			continue
		}
		r.fields = slices.Clone(r.fields)
		r.isStoredNumber = slices.Clone(r.isStoredNumber)
		if r.isComment = (commentRules{hasHashLabels: true}).isComment(r); !r.isComment {
			count++
		}
		for _, field := range r.fields {
			size += headFieldBytes + len(field)
		}
		head = append(head, r)
	}
	return head, nil
}

// findCommonWidth returns the most common number of fields, among the records with numbers if there are any.
func findCommonWidth(head []record) (width int) {
	votes := map[int]int{}
	for _, r := range head {
		if r.isComment || r.isRule() {
			continue
		}
		votes[len(r.fields)]++
		if r.hasNumber() {
			votes[len(r.fields)] += len(head)
		}
		if votes[len(r.fields)] >= votes[width] {
			width = len(r.fields)
		}
	}
	return width
}
