package session

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// declaration is a package-level declaration. It does not change once its cell is committed.
// One of kind VAR is a variable whose value cannot be saved, and whose initializer runs in each cell that uses it.
type declaration struct {
	kind   token.Token
	source *cellsyntax.Source
	span   cellsyntax.Span
	// prefix is the text that completes the span to a declaration, such as "type ".
	prefix string
	// comment is the doc comment as written, which may hold compiler directives. documentation is its text.
	comment, documentation string
	// names maps each key of the scope that the declaration defines to its identifier.
	names map[string]cellsyntax.Span
	edits []cellsyntax.Edit
	references

	// receiver is the name of a method's type.
	receiver  string
	isGeneric bool
	// isRoot is true if every program includes the declaration, for the side effects of its initialization.
	isRoot bool
	// isHidden is true if the kernel made the declaration.
	isHidden bool
}

// references is what a declaration or statement needs from its program.
type references struct {
	// keys are the package-level names that it uses.
	keys []string
	// functionSymbols are the imported functions that it uses as values, as "import/path.Name".
	functionSymbols []string
}

const (
	methodSeparator = "~"
	mainKey         = "main"
)

// isInitKey reports whether a function is an init function. As in GoNB, each init_name is a separate one.
func isInitKey(key string) bool { return key == "init" || strings.HasPrefix(key, "init_") }

// splitDeclaration returns the declarations of a node other than an import. A group of constants stays whole, for iota.
func splitDeclaration(cell *cellsyntax.Cell, node ast.Decl) (declarations []*declaration) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		d := newDeclaration(cell, token.FUNC, node, node.Doc)
		d.isGeneric = node.Type.TypeParams != nil
		key := node.Name.Name
		if node.Recv != nil && len(node.Recv.List) > 0 {
			d.receiver = findRootName(node.Recv.List[0].Type)
			key = d.receiver + methodSeparator + key
		}
		d.isRoot = isInitKey(key) && d.receiver == ""
		d.names[key] = cell.SpanOf(node.Name)
		return []*declaration{d}
	case *ast.GenDecl:
		constants := newDeclaration(cell, token.CONST, node, node.Doc)
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				constants.addNames(cell, spec.Names...)
			case *ast.TypeSpec:
				d := newDeclaration(cell, token.TYPE, spec, node.Doc)
				d.prefix = "type "
				d.addNames(cell, spec.Name)
				declarations = append(declarations, d)
			}
		}
		if node.Tok == token.CONST {
			return []*declaration{constants}
		}
	}
	return declarations
}

func newDeclaration(cell *cellsyntax.Cell, kind token.Token, node ast.Node, doc *ast.CommentGroup) *declaration {
	d := &declaration{kind: kind, source: cell.Source, span: cell.SpanOf(node), names: map[string]cellsyntax.Span{}}
	if doc != nil {
		span := cell.SpanOf(doc)
		d.comment, d.documentation = cell.Text[span.Start:span.End]+"\n", doc.Text()
	}
	return d
}

func newVariableDeclaration(cell *cellsyntax.Cell, spec *ast.ValueSpec) *declaration {
	d := newDeclaration(cell, token.VAR, spec, nil)
	d.prefix = "var "
	d.addNames(cell, spec.Names...)
	return d
}

func (d *declaration) addNames(cell *cellsyntax.Cell, names ...*ast.Ident) {
	for _, name := range names {
		if name.Name != "_" {
			d.names[name.Name] = cell.SpanOf(name)
		}
	}
}

// findRootName returns x for an expression such as *x, x[i] or x.f, or "" if it does not start with an identifier.
func findRootName(expression ast.Expr) string {
	switch expression := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.StarExpr:
		return findRootName(expression.X)
	case *ast.IndexExpr:
		return findRootName(expression.X)
	case *ast.IndexListExpr:
		return findRootName(expression.X)
	case *ast.SelectorExpr:
		return findRootName(expression.X)
	}
	return ""
}

// isFunctionValue reports whether a variable can hold the function that the declaration defines.
func (d *declaration) isFunctionValue() bool {
	return d.kind == token.FUNC && d.receiver == "" && !d.isGeneric && !d.isRoot
}

// normalizeText returns the declaration's tokens, so that comments and layout make no difference.
func (d *declaration) normalizeText() string {
	var builder strings.Builder
	for _, t := range cellsyntax.ScanTokens(d.source.Text[d.span.Start:d.span.End]) {
		if t.Kind != token.SEMICOLON {
			builder.WriteString(t.Kind.String() + t.Literal + " ")
		}
	}
	return builder.String()
}

// render returns the declaration as Go code. A name that isVisible rejects becomes the blank identifier.
func (d *declaration) render(isVisible func(key string) bool) string {
	edits := slices.Clone(d.edits)
	for key, span := range d.names {
		switch {
		case !isVisible(key):
			edits = append(edits, cellsyntax.Edit{Span: span, Text: "_"})
		case d.kind == token.FUNC && d.isRoot:
			edits = append(edits, cellsyntax.Edit{Span: span, Text: "init"})
		case d.kind == token.FUNC && key == mainKey:
			edits = append(edits, cellsyntax.Edit{Span: span, Text: userMainName})
		}
	}
	return d.comment + d.prefix + d.source.Render(d.span, edits) + "\n"
}

// addDeclaration replaces whatever has the names of d.
func (s *scope) addDeclaration(d *declaration) {
	for key := range d.names {
		previous := s.declarations[key]
		if previous != nil && previous.kind == token.TYPE && previous.normalizeText() != d.normalizeText() {
			// Methods that were written beside the previous type may not compile with the new one.
			maps.DeleteFunc(s.declarations, func(_ string, method *declaration) bool {
				return method.receiver == key && method.source == previous.source
			})
		}
		s.declarations[key] = d
		delete(s.variables, key)
	}
}

const helperSource = `
// must returns value, or ends the cell with err if it is not nil.
func must[T any](value T, err error) T {
	runtime.Check(err)
	return value
}

// check ends the cell with err if it is not nil.
func check(err error) { runtime.Check(err) }
`

// parseHelpers returns the functions that a cell may call without declaring them.
func parseHelpers(aliases *aliasTable) (helpers []*declaration) {
	cell, err := cellsyntax.Parse("helpers", strings.ReplaceAll(helperSource, "runtime", aliases.get(runtimePath)))
	if err != nil {
		panic(err)
	}
	for _, node := range cell.Declarations {
		helper := splitDeclaration(cell, node)[0]
		helper.isHidden = true
		helpers = append(helpers, helper)
	}
	return helpers
}
