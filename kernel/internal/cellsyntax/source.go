// Package cellsyntax splits a notebook cell into magics, declarations and statements, and renders edited parts of it
// with line directives, so that the compiler and the runtime report positions in the cell.
package cellsyntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// GeneratedFilename is the file name of the generated code that follows a rendered span.
const GeneratedFilename = "/generated"

// Source is the text of one execution of a cell.
type Source struct {
	// Label is unique in a session, such as "In[3]".
	Label string
	// Text is the cell's code, with its magics replaced by spaces.
	Text string

	lineOffsets []int
}

func newSource(label, text string) *Source {
	source := &Source{Label: label, Text: text}
	offset := 0
	for line := range strings.SplitSeq(text, "\n") {
		source.lineOffsets = append(source.lineOffsets, offset)
		offset += len(line) + 1
	}
	return source
}

// Filename returns the file name that positions in rendered code have.
func (s *Source) Filename() string { return "/" + s.Label }

// Position returns the line and the byte column of offset. Both start at 1.
func (s *Source) Position(offset int) (line, column int) {
	line, _ = slices.BinarySearch(s.lineOffsets, offset+1)
	return line, offset - s.lineOffsets[line-1] + 1
}

// Offset is the inverse of [Source.Position]. It clamps a position that is outside the text.
func (s *Source) Offset(line, column int) int {
	return min(s.lineOffsets[min(max(line, 1), len(s.lineOffsets))-1]+max(column, 1)-1, len(s.Text))
}

// Line returns the text of a line, without its newline.
func (s *Source) Line(line int) string {
	text, _, _ := strings.Cut(s.Text[s.Offset(line, 1):], "\n")
	return strings.TrimSuffix(text, "\r")
}

// Span is a half-open range of byte offsets in a [Source].
type Span struct{ Start, End int }

// Contains reports whether offset is in the span.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.End }

// Edit replaces a span, which may be empty, with Text.
type Edit struct {
	Span
	Text string
}

// NewInsertion returns the edit that inserts text at offset.
func NewInsertion(offset int, text string) Edit { return Edit{Span{offset, offset}, text} }

// Render returns the text of span with those edits applied that lie within it. Edits must not overlap. Insertions at
// one offset keep their order, and precede a replacement that starts there.
func (s *Source) Render(span Span, edits []Edit) string {
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit Edit) bool {
		return edit.Start < span.Start || edit.End > span.End
	})
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var builder strings.Builder
	offset := span.Start
	for _, edit := range append(edits, NewInsertion(span.End, "")) {
		line, column := s.Position(offset)
		fmt.Fprintf(&builder, " /*line %s:%d:%d*/%s%s", s.Filename(), line, column, s.Text[offset:edit.Start], edit.Text)
		offset = edit.End
	}
	return builder.String() + " /*line " + GeneratedFilename + ":1:1*/"
}
