package cellsyntax

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Token is a Go token of a cell.
type Token struct {
	Kind   token.Token
	Offset int
	// Literal is the text of an identifier, keyword or literal, and "\n" for an implicit semicolon.
	Literal string
}

// ScanTokens returns the tokens of text, without comments, and ignores errors.
func ScanTokens(text string) (tokens []Token) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	for {
		position, kind, literal := s.Scan()
		if kind == token.EOF {
			return tokens
		}
		tokens = append(tokens, Token{kind, file.Offset(position), literal})
	}
}

var closingBrackets = map[token.Token]token.Token{
	token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE,
}

// FindOpenBrackets returns the brackets that are open after tokens, outermost first.
func FindOpenBrackets(tokens []Token) (open []Token) {
	for _, t := range tokens {
		open = trackBrackets(open, t)
	}
	return open
}

func trackBrackets(open []Token, t Token) []Token {
	if _, isOpening := closingBrackets[t.Kind]; isOpening {
		return append(open, t)
	}
	if len(open) > 0 && t.Kind == closingBrackets[open[len(open)-1].Kind] {
		return open[:len(open)-1]
	}
	return open
}

// CloseBrackets returns the text that closes the open brackets, innermost first.
func CloseBrackets(open []Token) string {
	var builder strings.Builder
	for _, t := range slices.Backward(open) {
		builder.WriteString(closingBrackets[t.Kind].String())
	}
	return builder.String()
}

// splitTopLevel splits tokens after each semicolon that is outside all brackets.
func splitTopLevel(tokens []Token) (chunks [][]Token) {
	var open []Token
	start := 0
	for index, t := range tokens {
		open = trackBrackets(open, t)
		if len(open) == 0 && t.Kind == token.SEMICOLON || index == len(tokens)-1 {
			chunks = append(chunks, tokens[start:index+1])
			start = index + 1
		}
	}
	return chunks
}

// isDeclaration reports whether a chunk is a package clause, or declares anything but variables.
func isDeclaration(chunk []Token) bool {
	switch chunk[0].Kind {
	case token.PACKAGE, token.IMPORT, token.CONST, token.TYPE:
		return true
	case token.FUNC:
		// Unlike a function literal, a declaration has a name and then parameters, after any receiver.
		rest := skipBrackets(chunk[1:], token.LPAREN)
		if len(rest) == 0 || rest[0].Kind != token.IDENT {
			return false
		}
		hasReceiver := len(rest) < len(chunk)-1
		rest = skipBrackets(rest[1:], token.LBRACK)
		return !hasReceiver || len(rest) > 0 && rest[0].Kind == token.LPAREN
	}
	return false
}

// isExpressionList reports whether a chunk has the form "a, b", which is no statement of Go.
func isExpressionList(chunk []Token) (hasComma bool) {
	var open []Token
	for _, t := range chunk {
		if len(open) == 0 {
			isAssignment := t.Kind == token.ASSIGN || t.Kind == token.DEFINE
			isUnmatched := t.Kind == token.RPAREN || t.Kind == token.RBRACK || t.Kind == token.RBRACE
			if isAssignment || isUnmatched || t.Kind.IsKeyword() && t == chunk[0] {
				return false
			}
			hasComma = hasComma || t.Kind == token.COMMA
		}
		open = trackBrackets(open, t)
	}
	return hasComma && chunk[len(chunk)-1].Kind == token.SEMICOLON
}

// skipBrackets drops the leading bracketed group of tokens, if it opens with opening.
func skipBrackets(tokens []Token, opening token.Token) []Token {
	if len(tokens) == 0 || tokens[0].Kind != opening {
		return tokens
	}
	var open []Token
	for index, t := range tokens {
		if open = trackBrackets(open, t); len(open) == 0 {
			return tokens[index+1:]
		}
	}
	return nil
}
