package table

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// separators are in order of preference, where two explain a file equally well.
const separators = "\t;|, "

// sampleRecords is the number of records that determine a file's separator.
const sampleRecords = 200

func openText(file io.Reader, options *Options) (source, error) {
	encoding, err := options.lookUpEncoding()
	if err != nil {
		return source{}, err
	}
	text := transform.NewReader(file, unicode.BOMOverride(encoding.NewDecoder()))
	prefix, err := io.ReadAll(io.LimitReader(text, MaxRowBytes))
	if err != nil {
		return source{}, err
	}
	lines := newLineReader(io.MultiReader(bytes.NewReader(prefix), text))
	schema, ok := findTextSchema(prefix)
	if !ok {
		separator := detectSeparator(prefix)
		records := &tokenizer{lines: lines, separator: separator}
		records.joinsTimestamps = separator == whitespace && hasUnquotedTimestamps(prefix)
		return openGrid(&grid{records: records, separator: separator}, options)
	}
	for range schema.headerLineCount {
		if _, err := lines.readLine(); err != nil {
			return source{}, err
		}
	}
	if err := checkColumnCount(len(schema.names)); err != nil {
		return source{}, err
	}
	g := &grid{declaredNames: schema.names, separator: schema.separator}
	if schema.spans != nil {
		g.records = &fixedWidthReader{lines: lines, schema: schema}
	} else {
		g.records = &tokenizer{lines: lines, separator: schema.separator, hasRecord: true}
	}
	return openGrid(g, options)
}

// readSample returns the first records of text. A wrong dialect causes errors; those of the right one recur when the
// rows are read.
func readSample(text []byte, dialect tokenizer) []record {
	dialect.lines = newLineReader(bytes.NewReader(text))
	head, _ := readHead(&dialect, sampleRecords)
	return head
}

// hasUnquotedTimestamps reports whether the header of a whitespace table has too few names for its dates and times
// to be separate columns.
func hasUnquotedTimestamps(text []byte) bool {
	head := readSample(text, tokenizer{separator: whitespace})
	firstRow := slices.IndexFunc(head, func(r record) bool { return !r.isComment && r.hasNumber() })
	if firstRow < 1 {
		return false
	}
	width := findCommonWidth(head)
	return !slices.ContainsFunc(head[:firstRow], func(r record) bool {
		return len(splitLine(strings.TrimLeft(strings.Join(r.fields, " "), "# "), whitespace)) == width
	}) && findCommonWidth(readSample(text, tokenizer{separator: whitespace, joinsTimestamps: true})) < width
}

// separatorScore counts what a separator finds in the rows that have the most common width.
type separatorScore struct {
	numbers, words, rows int
	isUniform            bool // all rows have that width, including the header
}

// detectSeparator returns the separator that splits the text into the most numbers, in rows of one width.
func detectSeparator(text []byte) byte {
	best, bestScore := byte(','), separatorScore{}
	for _, separator := range []byte(separators) {
		score := scoreSeparator(readSample(text, tokenizer{separator: separator}))
		isBetter := score.numbers > bestScore.numbers || bestScore.numbers == 0 && score.rows > bestScore.rows
		switch { // Spaces also occur inside fields, as in "Room 1" and "1 234", so they need more evidence.
		case separator == whitespace && bestScore.numbers > 0:
			isBetter = score.numbers >= bestScore.numbers &&
				(score.rows > bestScore.rows || score.rows == bestScore.rows && score.words < bestScore.words)
		case separator == whitespace && score.numbers == 0:
			isBetter = isBetter && score.isUniform
		case bestScore.isUniform && bestScore.numbers > 0: // Another separator may split the lists inside fields.
			isBetter = isBetter && score.isUniform
		}
		if isBetter {
			best, bestScore = separator, score
		}
	}
	return best
}

func scoreSeparator(head []record) separatorScore {
	score := separatorScore{isUniform: true}
	width := findCommonWidth(head)
	for _, r := range head {
		if r.isComment || r.isRule() {
			continue
		}
		if width < 2 || len(r.fields) != width {
			score.isUniform = false
			continue
		}
		score.rows++
		for _, field := range r.fields {
			switch class := classifyField(field); {
			case class.isNumeric():
				score.numbers++
			case class.isWord():
				score.words++
			}
		}
	}
	return score
}
