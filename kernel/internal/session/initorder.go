package session

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// sortInitializers returns the cell's statements. If it starts with package-level variables of distinct names, they are
// ordered as in a Go file, where an initializer may use a variable that is declared below it.
func sortInitializers(cell *cellsyntax.Cell) (sorted []cellsyntax.Statement) {
	count := slices.IndexFunc(cell.Statements, func(s cellsyntax.Statement) bool { return !s.IsPackageLevel })
	if count < 0 {
		count = len(cell.Statements)
	}
	initializers := map[ast.Node]cellsyntax.Statement{}
	definitions := map[string]ast.Node{}
	for _, s := range cell.Statements[:count] {
		initializers[s.Node] = s
		for _, name := range s.ListDeclaredNames() {
			if definitions[name.Name] != nil {
				return cell.Statements
			}
			definitions[name.Name] = s.Node
		}
	}
	for _, node := range cell.Declarations {
		if function, ok := node.(*ast.FuncDecl); ok && function.Recv == nil && function.Body != nil {
			definitions[function.Name.Name] = function
		}
	}

	visited := map[ast.Node]bool{nil: true}
	var visit func(node ast.Node)
	visit = func(node ast.Node) {
		if visited[node] {
			return
		}
		visited[node] = true
		for _, name := range listFreeNames(node) {
			visit(definitions[name])
		}
		if s, isInitializer := initializers[node]; isInitializer {
			sorted = append(sorted, s)
		}
	}
	for _, s := range cell.Statements[:count] {
		visit(s.Node)
	}
	return append(sorted, cell.Statements[count:]...)
}

// listFreeNames approximates the names that node uses: its identifiers, other than selected members, keys of composite
// literals, and names that it declares anywhere.
func listFreeNames(node ast.Node) (names []string) {
	declared := map[string]bool{}
	ast.PreorderStack(node, nil, func(child ast.Node, stack []ast.Node) bool {
		name, ok := child.(*ast.Ident)
		if !ok || len(stack) == 0 {
			return true
		}
		isUse := true
		switch parent := stack[len(stack)-1].(type) {
		case *ast.SelectorExpr:
			isUse = parent.Sel != name
		case *ast.KeyValueExpr:
			isUse = parent.Key != name
		case *ast.Field:
			declared[name.Name] = declared[name.Name] || slices.Contains(parent.Names, name)
		case *ast.ValueSpec:
			declared[name.Name] = declared[name.Name] || slices.Contains(parent.Names, name)
		case *ast.AssignStmt:
			isDefined := parent.Tok == token.DEFINE && slices.Contains(parent.Lhs, ast.Expr(name))
			declared[name.Name] = declared[name.Name] || isDefined
		}
		if isUse {
			names = append(names, name.Name)
		}
		return true
	})
	return slices.DeleteFunc(names, func(name string) bool { return declared[name] })
}
