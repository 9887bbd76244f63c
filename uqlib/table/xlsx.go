package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// workbook holds the parts of an xlsx file that its sheets share.
type workbook struct {
	archive       *zip.Reader
	fileBytes     int64
	sheets        []sheetEntry
	sharedStrings []string
	styles        []numberStyle
	epoch         time.Time // of serial date 0
	// recalculatesOnLoad is set by programs that write formulas without their results.
	recalculatesOnLoad bool
}

type sheetEntry struct {
	Name           string `xml:"name,attr"`
	State          string `xml:"state,attr"`
	RelationshipID string `xml:"id,attr"`
	partPath       string
}

// richText is a string element: plain, or a sequence of formatted runs.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

var escapedCharacterPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[[:xdigit:]]{4}_`) })

func (t richText) String() string {
	text := t.Text + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacterPattern().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(strings.Trim(escape, "_x"), 16, 16) // The pattern has validated it.
		return string(rune(code))
	})
}

func openWorkbook(archive *zip.Reader, fileBytes int64, options *Options) (source, error) {
	book := &workbook{archive: archive, fileBytes: fileBytes}
	if err := book.load(); err != nil {
		return source{}, newDamagedError(err)
	}
	entry, err := book.selectSheet(options.Sheet)
	if err != nil {
		return source{}, err
	}
	sheet, err := book.openSheet(entry)
	if err != nil {
		return source{}, err
	}
	s, err := openGrid(&grid{records: sheet, separator: ',', isSheet: true}, options)
	s.sheetName = entry.Name
	return s, err
}

// openPart opens an archive entry. Part names are case-insensitive.
func (w *workbook) openPart(partPath string) (io.ReadCloser, error) {
	for _, entry := range w.archive.File {
		if strings.EqualFold(entry.Name, partPath) {
			return entry.Open()
		}
	}
	return nil, fmt.Errorf("part %s is absent", partPath)
}

func (w *workbook) decodePart(partPath string, value any) error {
	part, err := w.openPart(partPath)
	if err != nil {
		return err
	}
	return errors.Join(xml.NewDecoder(part).Decode(value), part.Close())
}

func (w *workbook) load() error {
	index := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, "workbook.xml") })
	directory, name := path.Split(w.archive.File[index].Name)
	var content struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			FullCalcOnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	var relationships struct {
		Items []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.decodePart(directory+name, &content); err != nil {
		return err
	}
	if err := w.decodePart(directory+"_rels/"+name+".rels", &relationships); err != nil {
		return err
	}
	w.recalculatesOnLoad = content.Calculation.FullCalcOnLoad
	w.epoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if content.Properties.Date1904 {
		w.epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	worksheetPaths := map[string]string{}
	var stringsPath, stylesPath string
	for _, item := range relationships.Items {
		partPath, isAbsolute := strings.CutPrefix(item.Target, "/")
		if !isAbsolute {
			partPath = path.Join(directory, partPath)
		}
		switch path.Base(item.Type) {
		case "worksheet":
			worksheetPaths[item.ID] = partPath
		case "sharedStrings":
			stringsPath = partPath
		case "styles":
			stylesPath = partPath
		}
	}
	for _, sheet := range content.Sheets {
		if sheet.partPath = worksheetPaths[sheet.RelationshipID]; sheet.partPath != "" { // A chart sheet has none.
			w.sheets = append(w.sheets, sheet)
			delete(worksheetPaths, sheet.RelationshipID)
		}
	}
	if err := w.loadSharedStrings(stringsPath); err != nil {
		return err
	}
	return w.loadStyles(stylesPath)
}

func (w *workbook) loadSharedStrings(partPath string) error {
	if partPath == "" {
		return nil
	}
	var content struct {
		Items []richText `xml:"si"`
	}
	err := w.decodePart(partPath, &content)
	for _, item := range content.Items {
		w.sharedStrings = append(w.sharedStrings, item.String())
	}
	return err
}

func (w *workbook) loadStyles(partPath string) error {
	if partPath == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var content struct {
		CustomFormats []format `xml:"numFmts>numFmt"`
		CellFormats   []format `xml:"cellXfs>xf"`
	}
	err := w.decodePart(partPath, &content)
	customStyles := map[int]numberStyle{}
	for _, custom := range content.CustomFormats {
		customStyles[custom.ID] = classifyFormatCode(custom.Code)
	}
	for _, cellFormat := range content.CellFormats {
		style, ok := customStyles[cellFormat.ID]
		if !ok {
			style = classifyBuiltInFormat(cellFormat.ID)
		}
		w.styles = append(w.styles, style)
	}
	return err
}

// selectSheet returns the sheet of a name or, if name is empty, the only visible one with numbers.
func (w *workbook) selectSheet(name string) (sheetEntry, error) {
	if len(w.sheets) == 0 {
		return sheetEntry{}, errNoRows
	}
	var names []string
	var candidates []sheetEntry
	for _, entry := range w.sheets {
		switch {
		case name != "" && foldName(entry.Name) == foldName(name):
			return entry, nil
		case name != "":
			names = append(names, entry.Name)
		case len(w.sheets) > 1 && (entry.State == "" || entry.State == "visible") && w.mayHoldNumbers(entry):
			names = append(names, entry.Name)
			candidates = append(candidates, entry)
		}
	}
	switch {
	case name != "":
		return sheetEntry{}, fmt.Errorf("it has no sheet %s: the sheets are %s", quote(name), quoteAll(names))
	case len(candidates) > 1:
		return sheetEntry{}, fmt.Errorf("the sheets %s all hold numbers: choose one with the sheet option", quoteAll(names))
	}
	return append(candidates, w.sheets[0])[0], nil
}

// mayHoldNumbers also reports a damaged sheet, so that another is not silently read in its place.
func (w *workbook) mayHoldNumbers(entry sheetEntry) bool {
	sheet, err := w.openSheet(entry)
	if err != nil {
		return true
	}
	defer sheet.Close() //nolint:errcheck // Nothing was written.
	head, err := readHead(sheet, sampleRecords)
	return err != nil || slices.ContainsFunc(head, record.hasNumber)
}

// numberStyle is the meaning that a cell's format gives to its number.
type numberStyle uint8

const (
	stylePlain numberStyle = iota
	styleDate
	styleTimeOfDay
	styleElapsedTime
)

// classifyBuiltInFormat follows ECMA-376 part 1, section 18.8.30, including the East Asian and Thai formats.
func classifyBuiltInFormat(id int) numberStyle {
	isBetween := func(first, last int) bool { return id >= first && id <= last }
	switch {
	case id == 46 || id == 79:
		return styleElapsedTime
	case isBetween(18, 21) || isBetween(45, 47):
		return styleTimeOfDay
	case isBetween(14, 22) || isBetween(27, 36) || isBetween(50, 58) || isBetween(71, 81):
		return styleDate
	}
	return stylePlain
}

var (
	elapsedTimePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(h+|m+|s+)\]`) })
	// formatLiteralPattern matches quoted and escaped text, colours, locales and the fraction of a second.
	formatLiteralPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general|s[.,]0+`)
	})
)

func classifyFormatCode(code string) numberStyle {
	code = strings.ToLower(code)
	tokens := formatLiteralPattern().ReplaceAllString(code, "")
	switch {
	case elapsedTimePattern().MatchString(code):
		return styleElapsedTime
	case strings.ContainsAny(tokens, "0#?"):
		return stylePlain
	case strings.ContainsAny(tokens, "yd"):
		return styleDate
	case strings.ContainsAny(tokens, "hs"):
		return styleTimeOfDay
	case strings.Contains(tokens, "m"):
		return styleDate
	}
	return stylePlain
}
