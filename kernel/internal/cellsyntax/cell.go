package cellsyntax

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Each kind of a cell's parts is parsed from a copy in which the rest is blank. The prefixes have one length, so an
// offset means the same in every copy.
const (
	declarationPrefix = "package p;         \n"
	statementPrefix   = "package p;func _(){\n"
	listPrefix        = "package p;var _= _(\n"
)

// Cell is a parsed notebook cell.
type Cell struct {
	*Source
	Magics []Magic
	// Declarations are the imports, constants, types and functions, wherever they are in the cell.
	Declarations []ast.Decl
	// Statements are the rest, with one for each specification of a var declaration.
	Statements []Statement

	fileSet *token.FileSet
}

// Statement is a top-level statement of a cell.
type Statement struct {
	Span
	// Node is an [ast.Stmt], or an [*ast.ValueSpec], whose span omits the keyword var. A last statement of the form
	// "a, b" is an [*ast.CompositeLit] with those elements.
	Node ast.Node
	// IsPackageLevel is true for a var specification that no %% precedes.
	IsPackageLevel bool
}

// ListDeclaredNames returns the identifiers on the left of a var specification or a short variable declaration,
// without the blank ones.
func (s Statement) ListDeclaredNames() (names []*ast.Ident) {
	switch node := s.Node.(type) {
	case *ast.ValueSpec:
		names = slices.Clone(node.Names)
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			if name, ok := target.(*ast.Ident); ok && node.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// Parse parses code, which must not be a cell magic. After a syntax error it returns [Diagnostics] and a partial cell.
func Parse(label, code string) (*Cell, error) {
	magics, text := extractMagics(code)
	cell := &Cell{Source: newSource(label, text), Magics: magics, fileSet: token.NewFileSet()}

	declarationText, statementText := []byte(text), []byte(text)
	tokens := ScanTokens(text)
	chunks := splitTopLevel(tokens)
	var list *Span
	for index, chunk := range chunks {
		span := Span{chunk[0].Offset, len(text)}
		if last := chunk[len(chunk)-1]; last.Kind == token.SEMICOLON {
			span.End = last.Offset + strings.Count(last.Literal, ";")
		}
		if index == len(chunks)-1 && isExpressionList(chunk) {
			last := chunk[len(chunk)-2] // A comment may separate it from the semicolon.
			list = &Span{span.Start, min(last.Offset+len(cmp.Or(last.Literal, last.Kind.String())), len(text))}
		}
		if isDeclaration(chunk) || list != nil {
			blankSpan(statementText, span)
		}
		if !isDeclaration(chunk) || chunk[0].Kind == token.PACKAGE {
			blankSpan(declarationText, span)
		}
	}

	declarationFile, declarationErrors := cell.parseFile(declarationPrefix + string(declarationText))
	statementFile, statementErrors := cell.parseFile(statementPrefix + string(statementText) + "\n}")
	cell.Declarations = declarationFile.Decls
	if len(statementFile.Decls) > 0 { // The parser gives up on code that is nested too deeply.
		cell.addStatements(statementFile.Decls[0].(*ast.FuncDecl).Body.List)
	}
	if list != nil {
		statementErrors = append(statementErrors, cell.addExpressionList(*list)...)
	}
	if diagnostics := slices.Concat(cell.checkBraces(tokens), declarationErrors, statementErrors); len(diagnostics) > 0 {
		// Later syntax errors are usually consequences of the first.
		return cell, Diagnostics{slices.MinFunc(diagnostics, func(a, b Diagnostic) int { return a.Offset - b.Offset })}
	}
	return cell, nil
}

// checkBraces rejects a brace that would close the function in which the statements are parsed.
func (c *Cell) checkBraces(tokens []Token) Diagnostics {
	var open []Token
	for _, t := range tokens {
		if len(open) == 0 && t.Kind == token.RBRACE {
			return Diagnostics{{c.Source, t.Offset, "syntax error: unexpected }"}}
		}
		open = trackBrackets(open, t)
	}
	return nil
}

func (c *Cell) parseFile(text string) (file *ast.File, diagnostics Diagnostics) {
	file, err := parser.ParseFile(c.fileSet, "", text, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	list, _ := errors.AsType[scanner.ErrorList](err)
	lastOffset := len(strings.TrimRight(c.Text, " \t\r\n"))
	for _, item := range list {
		// Unlike a file, a cell may import a package after other declarations.
		if item.Msg == "imports must appear before other declarations" {
			continue
		}
		diagnostic := Diagnostic{c.Source, item.Pos.Offset - len(statementPrefix), "syntax error: " + item.Msg}
		if diagnostic.Offset >= len(c.Text) || item.Msg == "raw string literal not terminated" {
			diagnostic = Diagnostic{c.Source, lastOffset, UnexpectedEndMessage}
		}
		diagnostics = append(diagnostics, diagnostic)
	}
	return file, diagnostics
}

// UnexpectedEndMessage is the message of a syntax error that more lines could correct.
const UnexpectedEndMessage = "syntax error: unexpected end of cell"

func (c *Cell) addStatements(nodes []ast.Stmt) {
	marker, hasMarker := c.FindMagic("%%", "%main")
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.EmptyStmt:
		case *ast.DeclStmt:
			for _, spec := range node.Decl.(*ast.GenDecl).Specs {
				span := c.SpanOf(spec)
				c.Statements = append(c.Statements, Statement{span, spec, !hasMarker || span.Start < marker.Start})
			}
		default:
			c.Statements = append(c.Statements, Statement{Span: c.SpanOf(node), Node: node})
		}
	}
}

func (c *Cell) addExpressionList(span Span) Diagnostics {
	file, diagnostics := c.parseFile(listPrefix + strings.Repeat(" ", span.Start) + c.Text[span.Start:span.End] + ")")
	if len(diagnostics) == 0 {
		elements := file.Decls[0].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0].(*ast.CallExpr).Args
		node := &ast.CompositeLit{Lbrace: elements[0].Pos(), Elts: elements, Rbrace: elements[len(elements)-1].End() - 1}
		c.Statements = append(c.Statements, Statement{Span: c.SpanOf(node), Node: node})
	}
	return diagnostics
}

// FindMagic returns the cell's first magic that has one of names.
func (c *Cell) FindMagic(names ...string) (magic Magic, found bool) {
	for _, magic := range c.Magics {
		if slices.Contains(names, magic.Name) {
			return magic, true
		}
	}
	return Magic{}, false
}

// SpanOf returns the span of a node of the cell.
func (c *Cell) SpanOf(node ast.Node) Span {
	base := c.fileSet.File(node.Pos()).Base() + len(statementPrefix)
	start := min(int(node.Pos())-base, len(c.Text))
	return Span{start, max(start, min(int(node.End())-base, len(c.Text)))}
}

// Nodes returns the declarations, then the statements.
func (c *Cell) Nodes() (nodes []ast.Node) {
	for _, declaration := range c.Declarations {
		nodes = append(nodes, declaration)
	}
	for _, statement := range c.Statements {
		nodes = append(nodes, statement.Node)
	}
	return nodes
}
