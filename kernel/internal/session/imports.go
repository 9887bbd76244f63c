package session

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// Prefixes of the keys of unnamed imports.
const (
	blankImportPrefix = "_" + methodSeparator
	dotImportPrefix   = "." + methodSeparator
)

// qualifier is the x of a selector x.Member, which may mean a package even where x is also a variable.
type qualifier struct {
	name, member string
	span         cellsyntax.Span
	// isType is true where the selector must be a type.
	isType bool
	// readsInput is true for a use of os.Stdin or fmt.Scan that must prompt the user.
	readsInput bool
}

// resolveImports loads the cell's explicit imports, and resolves the qualifiers that nothing can shadow.
func (c *compiler) resolveImports() error {
	otherNames := c.collectQualifiers()
	isUnambiguous := func(q *qualifier) bool {
		_, isVariable := c.scope.variables[q.name]
		return !otherNames[q.name] && !isVariable && c.scope.declarations[q.name] == nil
	}

	var specs []*ast.ImportSpec
	paths := []string{runtimePath}
	for _, node := range c.Cell.Declarations {
		for child := range ast.Preorder(node) {
			if spec, ok := child.(*ast.ImportSpec); ok {
				specs = append(specs, spec)
				paths = append(paths, getImportPath(spec))
			}
		}
	}
	for _, q := range c.qualifiers {
		if isUnambiguous(q) && c.scope.imports[q.name] == "" {
			paths = append(paths, c.listDefaultImports(q.name)...)
		}
	}
	if err := c.loader.Preload(c.ctx, paths...); err != nil {
		return err
	}
	for _, spec := range specs {
		if err := c.addImport(spec); err != nil {
			return err
		}
	}
	for _, q := range c.qualifiers {
		if isUnambiguous(q) {
			if _, err := c.qualifyWithPackage(q, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func getImportPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // The parser reports a malformed path.
	return path
}

func (c *compiler) addImport(spec *ast.ImportSpec) error {
	path := getImportPath(spec)
	pkg, err := c.loader.Import(c.ctx, path)
	if importErr, ok := errors.AsType[*typeloader.ImportError](err); ok && !importErr.IsMissing {
		return c.newDiagnostics(c.Cell.SpanOf(spec.Path).Start, importErr.Error())
	}
	if err != nil {
		return err
	}
	key := pkg.Name()
	if spec.Name != nil {
		key = spec.Name.Name
	}
	if key == "_" || key == "." {
		key += methodSeparator + path
	}
	c.scope.imports[key] = path
	return nil
}

// listImports returns the paths of the explicit imports whose keys start with prefix.
func (s *scope) listImports(prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(s.imports)) {
		if strings.HasPrefix(key, prefix) {
			paths = append(paths, s.imports[key])
		}
	}
	return paths
}

// collectQualifiers fills c.qualifiers, and returns the names that the cell uses in other ways.
func (c *compiler) collectQualifiers() (otherNames map[string]bool) {
	otherNames = map[string]bool{}
	canPrompt := !strings.Contains(c.Cell.Text, "RequestInput")
	for _, node := range c.Cell.Nodes() {
		ast.PreorderStack(node, nil, func(child ast.Node, stack []ast.Node) bool {
			switch child := child.(type) {
			case *ast.Ident:
				otherNames[child.Name] = true
			case *ast.SelectorExpr:
				if name, ok := child.X.(*ast.Ident); ok {
					c.qualifiers = append(c.qualifiers, &qualifier{
						name:       name.Name,
						member:     child.Sel.Name,
						span:       c.Cell.SpanOf(name),
						isType:     isTypeExpression(child, stack),
						readsInput: canPrompt && isInputSource(child, stack[len(stack)-1]),
					})
					return false
				}
			}
			return true
		})
	}
	return otherNames
}

// isTypeExpression reports whether the syntax around node, whose ancestors are stack, requires a type.
func isTypeExpression(node ast.Node, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.Field, *ast.MapType, *ast.ChanType, *ast.Ellipsis, *ast.TypeSpec:
		return true
	case *ast.StarExpr:
		return isTypeExpression(parent, stack[:len(stack)-1])
	case *ast.ArrayType:
		return parent.Elt == node
	case *ast.CompositeLit:
		return parent.Type == node
	case *ast.TypeAssertExpr:
		return parent.Type == node
	case *ast.ValueSpec:
		return parent.Type == node
	}
	return false
}

// isInputSource reports whether selector is a Scan function of fmt, or os.Stdin as the argument of bufio or fmt.
func isInputSource(selector *ast.SelectorExpr, parent ast.Node) bool {
	switch types.ExprString(selector) {
	case "fmt.Scan", "fmt.Scanf", "fmt.Scanln":
		return true
	case "os.Stdin":
		call, ok := parent.(*ast.CallExpr)
		return ok && slices.Contains([]string{"bufio", "fmt"}, findRootName(call.Fun))
	}
	return false
}

func (c *compiler) listDefaultImports(name string) []string {
	return slices.DeleteFunc(slices.Clone(c.session.options.DefaultImports), func(path string) bool {
		return cellimports.Name(path) != name
	})
}

// findPackage returns the package that name means in this cell, or nil. Without an explicit import, it is the first
// candidate that exports the most of the members that the cell selects, so that rand.Intn finds math/rand.
func (c *compiler) findPackage(name string) (best *types.Package, err error) {
	if path, found := c.scope.imports[name]; found {
		return c.loader.Import(c.ctx, path)
	}
	var members []string
	for _, q := range c.qualifiers {
		if q.name == name && token.IsExported(q.member) {
			members = append(members, q.member)
		}
	}
	countMissing := func(pkg *types.Package) int {
		isExported := func(member string) bool { return pkg.Scope().Lookup(member) != nil }
		return len(slices.DeleteFunc(slices.Clone(members), isExported))
	}
	paths := c.listDefaultImports(name)
	if len(paths) > 0 {
		// A library package is never replaced by another package of its name.
		if best, err = c.loader.Import(c.ctx, paths[0]); err != nil || isLibraryPath(paths[0]) || countMissing(best) == 0 {
			return best, err
		}
	}
	if paths, err = c.loader.FindByName(c.ctx, name); err != nil {
		return nil, err
	}
	for _, path := range paths {
		pkg, err := c.loader.Import(c.ctx, path)
		if err == nil && (best == nil || countMissing(pkg) < countMissing(best)) {
			if best = pkg; countMissing(best) == 0 {
				break
			}
		}
	}
	return best, c.ctx.Err()
}

// qualifyWithPackage makes q mean a package, if there is one. If isShadowed, the package must also export the member.
func (c *compiler) qualifyWithPackage(q *qualifier, isShadowed bool) (isQualified bool, err error) {
	if isShadowed && !token.IsExported(q.member) {
		return false, nil
	}
	pkg, err := c.findPackage(q.name)
	if err != nil || pkg == nil || isShadowed && pkg.Scope().Lookup(q.member) == nil {
		return false, err
	}
	path := pkg.Path()
	if q.readsInput && path == q.name {
		path = promptPath
	}
	c.importEdits[q.span.Start] = cellsyntax.Edit{Span: q.span, Text: c.aliases.get(path)}
	return true, nil
}

// resolveQualifiers type-checks the code that render returns, until no more selected qualifiers prove to be packages.
// It then records the references of the cell's declarations.
func (c *compiler) resolveQualifiers(render func() string, isSelected func(*qualifier) bool) (*checkResult, error) {
	for {
		for _, d := range c.declarations {
			d.edits = c.listImportEdits(d.span)
		}
		result, err := c.checkCode(render())
		if err != nil {
			return nil, err
		}
		editCount := len(c.importEdits)
		c.qualifyDotImports(result)
		// A variable whose type is unknown may get one in the next round, so it gives way only if nothing else changes.
		for _, ignoreInvalid := range []bool{false, true} {
			if len(c.importEdits) > editCount {
				break
			}
			for _, q := range c.qualifiers {
				if _, isResolved := c.importEdits[q.span.Start]; isResolved || !isSelected(q) {
					continue
				}
				object, isChecked := result.lookupName(q.name, q.span.Start)
				if isChecked && (object == nil || q.isType || !canSelectMember(object, q.member, ignoreInvalid)) {
					if _, err := c.qualifyWithPackage(q, object != nil); err != nil {
						return nil, err
					}
				}
			}
		}
		if len(c.importEdits) == editCount {
			for _, d := range c.declarations {
				d.references = result.collectReferences(d.span)
			}
			return result, nil
		}
	}
}

func (c *compiler) listImportEdits(span cellsyntax.Span) (edits []cellsyntax.Edit) {
	for offset, edit := range c.importEdits {
		if span.Contains(offset) {
			edits = append(edits, edit)
		}
	}
	return edits
}

func canSelectMember(object types.Object, member string, ignoreInvalid bool) bool {
	if !isValidType(object.Type()) {
		return !ignoreInvalid
	}
	found, _, _ := types.LookupFieldOrMethod(object.Type(), true, object.Pkg(), member)
	return found != nil
}

// qualifyDotImports qualifies each undefined name that a dot-imported package exports.
func (c *compiler) qualifyDotImports(result *checkResult) {
	for _, path := range c.scope.listImports(dotImportPrefix) {
		pkg, err := c.loader.Import(c.ctx, path)
		if err != nil {
			continue // Its names are then reported as undefined.
		}
		for _, diagnostic := range result.diagnostics {
			name, isUndefined := strings.CutPrefix(diagnostic.Message, "undefined: ")
			if isUndefined && diagnostic.Source == c.Cell.Source && token.IsExported(name) && pkg.Scope().Lookup(name) != nil {
				span := cellsyntax.Span{Start: diagnostic.Offset, End: diagnostic.Offset + len(name)}
				c.importEdits[span.Start] = cellsyntax.Edit{Span: span, Text: c.aliases.get(path) + "." + name}
			}
		}
	}
}
