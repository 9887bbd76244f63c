package cellsyntax

import (
	"fmt"
	"strings"
)

// Diagnostic is a message about a position in a cell.
type Diagnostic struct {
	// Source is nil if the message has no position in a cell.
	Source  *Source
	Offset  int
	Message string
}

// String returns the message, then the position, the line and a caret under the column.
func (d Diagnostic) String() string {
	if d.Source == nil {
		return d.Message
	}
	line, column := d.Source.Position(d.Offset)
	text := d.Source.Line(line)
	padding := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, text[:min(column-1, len(text))])
	return fmt.Sprintf("%s\n  %s, line %d:\n    %s\n    %s^", d.Message, d.Source.Label, line, text, padding)
}

// Diagnostics is the error of a cell that does not compile. It is not empty.
type Diagnostics []Diagnostic

func (d Diagnostics) Error() string { return d[0].Message }
