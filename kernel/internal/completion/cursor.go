// Package completion answers Jupyter's completion and inspection requests from the type information of a cell.
package completion

import (
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/session"
)

// Analyzer type-checks a cell in the context of its notebook.
type Analyzer func(*cellsyntax.Cell) (*session.Analysis, error)

const cellLabel = "editor"

func isIdentifierRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// findWord returns the span of the letters and digits around offset.
func findWord(code string, offset int) cellsyntax.Span {
	return cellsyntax.Span{
		Start: len(strings.TrimRightFunc(code[:offset], isIdentifierRune)),
		End:   len(code) - len(strings.TrimLeftFunc(code[offset:], isIdentifierRune)),
	}
}

// parseIncomplete parses code or, if it has a syntax error, its text up to end with the open constructs closed.
func parseIncomplete(code string, end int) *cellsyntax.Cell {
	cell, err := cellsyntax.Parse(cellLabel, code)
	if err == nil {
		return cell
	}
	open := cellsyntax.FindOpenBrackets(cellsyntax.ScanTokens(cell.Text[:end]))
	suffixes := []string{cellsyntax.CloseBrackets(open)}
	for depth := range slices.Backward(append(open, cellsyntax.Token{Kind: token.EOF})) {
		// The text may end in the header of an if, for or switch statement, in a case clause, or in an else branch.
		for _, ending := range []string{" {}", ":", ";; {}"} {
			suffixes = append(suffixes, cellsyntax.CloseBrackets(open[depth:])+ending+cellsyntax.CloseBrackets(open[:depth]))
		}
	}
	for _, suffix := range suffixes {
		if repaired, err := cellsyntax.Parse(cellLabel, code[:end]+suffix); err == nil {
			return repaired
		}
	}
	return cell
}
