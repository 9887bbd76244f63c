package table

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	// uncalculatedFormula is the field of a formula whose result the workbook does not store.
	uncalculatedFormula = "#UNCALCULATED!"
	uncalculatedProblem = "was never calculated: open the workbook in a spreadsheet program, recalculate it and save it"

	maxSheetRows = 1 << 20
)

// sheetCell is a worksheet's c element.
type sheetCell struct {
	reference  string // such as B3; optional
	valueType  string
	styleIndex int
	value      string
	hasFormula bool
}

// sheetReader streams a worksheet's stored values in one pass over its XML.
type sheetReader struct {
	book          *workbook
	entry         sheetEntry
	part          io.Closer
	decoder       *xml.Decoder
	current       record
	expandedBytes int
	// hasResults reports whether any formula in the sheet has a result other than 0; nil until it is needed.
	hasResults *bool
}

func (w *workbook) openSheet(entry sheetEntry) (*sheetReader, error) {
	part, err := w.openPart(entry.partPath)
	if err != nil {
		return nil, newDamagedError(err)
	}
	return &sheetReader{book: w, entry: entry, part: part, decoder: xml.NewDecoder(part)}, nil
}

func (s *sheetReader) Close() error { return s.part.Close() }

func (s *sheetReader) readRecord() (record, error) {
	s.current = record{
		line:           s.current.line + 1,
		fields:         s.current.fields[:0],
		isStoredNumber: s.current.isStoredNumber[:0],
	}
	columnIndex := -1
	err := s.readRow(func(cell sheetCell) error {
		columnIndex++
		if cell.reference != "" {
			columnIndex = parseColumnIndex(cell.reference)
		}
		if columnIndex < len(s.current.fields) || columnIndex >= MaxColumns {
			return fmt.Errorf("cell %s is out of order or range", cell.reference)
		}
		field, isNumber, err := s.formatCell(cell)
		if field != "" {
			gap := columnIndex - len(s.current.fields)
			s.current.fields = append(append(s.current.fields, make([]string, gap)...), field)
			s.current.isStoredNumber = append(append(s.current.isStoredNumber, make([]bool, gap)...), isNumber)
			s.expandedBytes += minFieldBytes*(gap+1) + len(field)
		}
		return err
	})
	if isEnd(err) {
		return record{}, io.EOF
	}
	if err != nil {
		return record{}, newDamagedError(err)
	}
	return s.current, checkExpansion(float64(s.expandedBytes), s.book.fileBytes)
}

// parseColumnIndex returns the index of a reference's letters, from 0 for A, up to MaxColumns.
func parseColumnIndex(reference string) int {
	const letterCount = 26
	number := 0
	for i := 0; i < len(reference) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		number = min(letterCount*number+int(reference[i]-'A')+1, MaxColumns+1)
	}
	return number - 1
}

// readRow calls visit for each cell of the next row, and sets s.current.line if the row has a number.
func (s *sheetReader) readRow(visit func(sheetCell) error) error {
	var cell sheetCell
	isInValue := false
	for {
		token, err := s.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			isInValue = token.Name.Local == "v"
			err = s.readStartElement(token, &cell)
		case xml.CharData:
			if isInValue {
				cell.value += string(token)
				isInValue = len(cell.value) < MaxRowBytes
			}
		case xml.EndElement:
			isInValue = false
			switch token.Name.Local {
			case "c":
				err = visit(cell)
			case "row":
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
}

func (s *sheetReader) readStartElement(element xml.StartElement, cell *sheetCell) error {
	switch element.Name.Local {
	case "row":
		if number := findAttribute(element, "r"); number != "" {
			s.current.line = parseDigits(number)
		}
		if s.current.line > maxSheetRows {
			return fmt.Errorf("row %d is out of range", s.current.line)
		}
	case "c":
		*cell = sheetCell{
			reference:  findAttribute(element, "r"),
			valueType:  findAttribute(element, "t"),
			styleIndex: parseDigits(findAttribute(element, "s")),
		}
	case "f":
		cell.hasFormula = true
	case "is":
		var text richText
		err := s.decoder.DecodeElement(&text, &element)
		cell.value = text.String()
		return err
	case "extLst": // Extensions reuse the names of elements.
		return s.decoder.Skip()
	}
	return nil
}

func findAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// formatCell returns a cell's field: numbers at their stored precision, dates in ISO 8601 and times as hh:mm:ss.
func (s *sheetReader) formatCell(cell sheetCell) (field string, isNumber bool, err error) {
	if cell.hasFormula && (cell.value == "" && cell.valueType != "str" || cell.value == "0" && s.hasPlaceholderResults()) {
		return uncalculatedFormula, false, nil
	}
	if cell.value == "" {
		return "", false, nil
	}
	switch cell.valueType {
	case "s":
		index, err := strconv.Atoi(cell.value)
		if err != nil || index < 0 || index >= len(s.book.sharedStrings) {
			return "", false, fmt.Errorf("cell %s refers to no shared string", cell.reference)
		}
		return s.book.sharedStrings[index], false, nil
	case "b":
		return strings.ToUpper(formatBoolean(cell.value == "1" || cell.value == "true")), false, nil
	case "", "n":
		if cell.styleIndex < len(s.book.styles) {
			if text, ok := s.book.formatSerialDate(cell.value, s.book.styles[cell.styleIndex]); ok {
				return text, false, nil
			}
		}
		return cell.value, true, nil
	}
	return cell.value, false, nil
}

// hasPlaceholderResults reports whether the sheet's writer stored 0 for every formula, as XlsxWriter does.
func (s *sheetReader) hasPlaceholderResults() bool {
	if !s.book.recalculatesOnLoad {
		return false
	}
	if s.hasResults == nil {
		s.hasResults = new(false)
		// An error ends the search here, and is reported when s reaches it.
		if other, err := s.book.openSheet(s.entry); err == nil {
			defer other.Close() //nolint:errcheck // Nothing was written.
			for err == nil && !*s.hasResults {
				err = other.readRow(func(cell sheetCell) error {
					*s.hasResults = *s.hasResults || cell.hasFormula && cell.value != "" && cell.value != "0"
					return nil
				})
			}
		}
	}
	return !*s.hasResults
}

// formatSerialDate formats a number of days according to a date or time style.
func (w *workbook) formatSerialDate(value string, style numberStyle) (text string, ok bool) {
	const (
		maxDurationDays = 100_000   // within the range of a time.Duration
		maxSerialDate   = 2_958_466 // the end of 9999
		daysPerYear     = 366
		fictitiousDay   = 60 // 29 February 1900, which the 1900 date system counts
	)
	if style == stylePlain {
		return "", false
	}
	days, err := strconv.ParseFloat(value, 64)
	if err != nil || !(math.Abs(days) < maxSerialDate) {
		return "", false
	}
	milliseconds := int64(math.Round(days * float64(day.Milliseconds())))
	if style == styleElapsedTime || style == styleTimeOfDay && days < daysPerYear || days >= 0 && days < 1 {
		return formatDuration(time.Duration(milliseconds) * time.Millisecond), math.Abs(days) < maxDurationDays
	}
	if w.epoch.Year() < 1900 && days > 0 && days < fictitiousDay {
		milliseconds += day.Milliseconds()
	}
	return formatTime(time.UnixMilli(w.epoch.UnixMilli() + milliseconds)), true
}
