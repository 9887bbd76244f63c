package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// grid extracts the table from a text file or a sheet, which may also hold titles, units, comments, gaps and totals.
type grid struct {
	records       recordReader
	separator     byte
	isSheet       bool     // records omit their trailing empty fields
	declaredNames []string // from a textSchema

	head            []record // read ahead, and not yet delivered
	columnIndices   []int    // for each field of a record, its column in the table, or -1
	comments        commentRules
	hasDecimalComma bool
	previousLine    int     // of the latest row or comment
	firstTotal      *record // the first of the trailing rows that are labelled as totals
	hasTotalLabels  bool    // such a row was followed by others, so its label is a category
}

func openGrid(g *grid, options *Options) (source, error) {
	s := source{rows: g}
	head, err := readHead(g.records, headRecords)
	if err != nil {
		return s, err
	}
	if g.isSheet {
		padRecords(head)
	}
	g.comments = markComments(head)
	names, body, width := g.declaredNames, head, len(g.declaredNames)
	if names == nil {
		l := inferLayout(head)
		if names, body, err = g.findHeader(head, l); err != nil {
			return s, err
		}
		width = l.width
	}
	g.head = body
	s.hasNoHeader = names == nil
	s.decimalMark = detectDecimalMark(body)
	g.hasDecimalComma = options.makeNotation(s.decimalMark).decimalMark == ','
	for j := range width {
		column := Column{Name: makeDefaultName(j), Unnamed: names != nil}
		hasValue := func(r record) bool { return j < len(r.fields) && isFilled(r.fields[j]) && !r.isComment && !r.isRule() }
		if j < len(names) && isFilled(names[j]) {
			column = newColumn(csvout.Unescape(names[j]), storageUntyped)
		} else if !slices.ContainsFunc(body, hasValue) {
			g.columnIndices = append(g.columnIndices, -1)
			continue
		}
		g.columnIndices = append(g.columnIndices, len(s.columns))
		s.columns = append(s.columns, column)
	}
	return s, nil
}

// padRecords gives all records the same number of fields.
func padRecords(records []record) {
	width := 0
	for _, r := range records {
		width = max(width, len(r.fields))
	}
	for i, r := range records {
		records[i].fields = append(r.fields, make([]string, width-len(r.fields))...)
	}
}

func (g *grid) readRows(b *batch, maxRows int) error {
	for size, end := 0, b.rowCount+maxRows; b.rowCount < end && size < chunkBytes; {
		r, err := g.readNonBlankRecord()
		if err != nil {
			return err
		}
		if len(b.builders) == 1 && g.previousLine > 0 && r.line > g.previousLine+1 {
			return fmt.Errorf("%s is blank, which in a table of one column may be a missing value: write NA or remove it",
				g.describeLine(g.previousLine+1))
		}
		g.previousLine = r.line
		if g.comments.isComment(r) || r.isRule() {
			continue
		}
		rowBytes, err := g.appendRow(b, r)
		if err != nil {
			return err
		}
		size += rowBytes
		g.trackTotals(r)
	}
	return nil
}

func (g *grid) appendRow(b *batch, r record) (rowBytes int, err error) {
	for j := range max(len(r.fields), len(g.columnIndices)) {
		field := ""
		if j < len(r.fields) {
			field = r.fields[j]
		}
		if j >= len(g.columnIndices) || g.columnIndices[j] < 0 {
			if isFilled(field) {
				return 0, fmt.Errorf("%s has %s in field %d, where the table has no column: name the column, "+
					"or quote text that holds the separator", g.describeLine(r.line), quote(field), j+1)
			}
			continue
		}
		if j >= len(r.fields) && !g.isSheet {
			return 0, fmt.Errorf(`%s has only %d of the table's %d fields: complete it, or put "# " in front of a note`,
				g.describeRecord(r), len(r.fields), len(g.columnIndices))
		}
		if builder := b.builders[g.columnIndices[j]]; builder != nil {
			if g.hasDecimalComma && j < len(r.isStoredNumber) && r.isStoredNumber[j] {
				field = strings.Replace(field, ".", ",", 1)
			}
			builder.appendText(field)
			rowBytes += len(field)
		}
	}
	b.lineNumbers = append(b.lineNumbers, r.line)
	b.rowCount++
	return rowBytes, nil
}

func (g *grid) readNonBlankRecord() (r record, err error) {
	if len(g.head) > 0 {
		r, g.head = g.head[0], g.head[1:]
		return r, nil
	}
	for err == nil && r.isBlank() {
		r, err = g.records.readRecord()
	}
	if isEnd(err) && g.firstTotal != nil && !g.hasTotalLabels {
		err = fmt.Errorf("%s looks like a summary of the rows above it: remove it, or change its label if it is data",
			g.describeRecord(*g.firstTotal))
	}
	return r, err
}

// trackTotals remembers a row that will be rejected as a summary if only such rows follow it.
func (g *grid) trackTotals(r record) {
	label := r.fields[max(slices.IndexFunc(r.fields, isFilled), 0)]
	switch strings.ToLower(strings.Trim(label, " :")) {
	case "total", "totals", "grand total", "sum", "average":
		if g.firstTotal == nil && g.declaredNames == nil {
			g.firstTotal = &record{fields: slices.Clone(r.fields), line: r.line}
		}
	default:
		g.hasTotalLabels = g.firstTotal != nil
	}
}

func (g *grid) describeLine(line int) string {
	if g.isSheet {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprint("line ", line)
}

func (g *grid) describeRecord(r record) string {
	return fmt.Sprintf("%s (%s)", g.describeLine(r.line), quote(strings.Join(r.fields, string(g.separator))))
}

// Close closes a sheet's archive entry.
func (g *grid) Close() error {
	if closer, ok := g.records.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
