package completion

import (
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/session"
)

// Inspect returns the declaration and documentation of the name at cursor, a byte offset in code, or else of the
// function whose arguments are there. It returns "" if there is neither.
func Inspect(analyze Analyzer, code string, cursor int) (string, error) {
	if cellsyntax.IsCellMagic(code) {
		return "", nil
	}
	words := []cellsyntax.Span{findWord(code, cursor)}
	for _, bracket := range slices.Backward(cellsyntax.FindOpenBrackets(cellsyntax.ScanTokens(code[:cursor]))) {
		words = append(words, findWord(code, bracket.Offset))
	}
	for _, word := range words {
		if !token.IsIdentifier(code[word.Start:word.End]) {
			continue
		}
		analysis, err := analyze(parseIncomplete(code, word.End))
		if err != nil {
			return "", err
		}
		if text := describeIdentifier(analysis, analysis.FindIdentifier(word.Start)); text != "" {
			return strings.TrimSpace(text), nil
		}
	}
	return "", nil
}

func describeIdentifier(analysis *session.Analysis, identifier *ast.Ident) string {
	if identifier == nil {
		return ""
	}
	switch object := analysis.Info.ObjectOf(identifier).(type) {
	case nil:
		if pkg := analysis.FindDefaultPackage(identifier.Name); pkg != nil {
			return describePackage(analysis, pkg)
		}
		return ""
	case *types.PkgName:
		return describePackage(analysis, object.Imported())
	case *types.Var:
		text := describeObject(analysis, object)
		if named, ok := types.Unalias(dereference(object.Type())).(*types.Named); ok && named.Obj().Pkg() != nil {
			text = strings.TrimSpace(text) + "\n\n" + describeObject(analysis, named.Obj())
		}
		return text
	default:
		return describeObject(analysis, object)
	}
}

func describePackage(analysis *session.Analysis, pkg *types.Package) string {
	heading := "package " + pkg.Name() + ` // import "` + pkg.Path() + `"` + "\n\n"
	directory := analysis.Loader.Directory(pkg.Path())
	entries, _ := os.ReadDir(directory) // Without the source, the heading is all that is known.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		path := filepath.Join(directory, entry.Name())
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err == nil && strings.HasPrefix(file.Doc.Text(), "Package ") {
			return heading + file.Doc.Text()
		}
	}
	return heading
}

func describeObject(analysis *session.Analysis, object types.Object) string {
	declaration := types.ObjectString(object, qualifyByName)
	switch object.Pkg() {
	case nil, types.Unsafe:
		return declaration
	case analysis.Package:
		return declaration + "\n\n" + analysis.FindDocumentation(object)
	}
	position := analysis.Loader.Position(object)
	fileSet := token.NewFileSet()
	file, err := parser.ParseFile(fileSet, position.Filename, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return declaration
	}
	ast.FileExports(file)
	var documentation *ast.CommentGroup
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok || name.Name != object.Name() || fileSet.Position(name.Pos()).Line != position.Line {
			return true
		}
		switch parent := stack[len(stack)-1].(type) {
		case *ast.FuncDecl:
			documentation = parent.Doc
		case *ast.Field:
			documentation = cmp.Or(documentation, parent.Doc, parent.Comment)
		case *ast.ValueSpec:
			documentation = cmp.Or(parent.Doc, parent.Comment, stack[len(stack)-2].(*ast.GenDecl).Doc)
		case *ast.TypeSpec:
			documentation = cmp.Or(parent.Doc, stack[len(stack)-2].(*ast.GenDecl).Doc)
			// The source shows the comments of a struct's fields.
			parent.Doc = nil
			var source strings.Builder
			if format.Node(&source, fileSet, parent) == nil {
				declaration = "type " + object.Pkg().Name() + "." + source.String()
			}
		}
		return true
	})
	return declaration + "\n\n" + documentation.Text()
}
