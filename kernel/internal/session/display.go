package session

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// byteCountPattern matches the functions whose first result is a count of bytes or items, which is not displayed.
var byteCountPattern = regexp.MustCompile(`^((Print|Fprint|Scan|Fscan|Sscan)(f|ln)?|(Write|Copy).*)$`)

// findLastExpression returns the cell's last statement if it is an expression, or nil.
func (c *compiler) findLastExpression() *statement {
	if len(c.statements) == 0 {
		return nil
	}
	last := c.statements[len(c.statements)-1]
	if _, isExpression := last.Node.(*ast.ExprStmt); !isExpression {
		return nil
	}
	return last
}

// wrapExpressionStatements passes the last expression to cellruntime for display, and likewise any ignored error.
func (c *compiler) wrapExpressionStatements(probe *checkResult, s *statement) (opening, closing []cellsyntax.Edit) {
	wrap := func(span cellsyntax.Span, function string) {
		before, after := wrapInCall(span, function)
		opening = append(opening, before)
		closing = append(closing, after)
	}
	if s.isExpressionList() {
		var valueTypes []types.Type
		for _, argument := range probe.expressionStatements[s.Start].X.(*ast.CallExpr).Args {
			valueTypes = append(valueTypes, probe.info.TypeOf(argument))
		}
		wrap(s.Span, c.renderDisplayFunction(valueTypes, false))
	}
	ast.Inspect(s.Node, func(node ast.Node) bool {
		if _, ok := node.(*ast.ExprStmt); ok {
			span := c.Cell.SpanOf(node)
			isLast := s == c.findLastExpression() && node == s.Node
			if wrapper := c.chooseWrapper(probe, span, isLast); wrapper != "" {
				wrap(span, wrapper)
			}
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	return opening, closing
}

func wrapInCall(span cellsyntax.Span, function string) (opening, closing cellsyntax.Edit) {
	return cellsyntax.NewInsertion(span.Start, function+"("), cellsyntax.NewInsertion(span.End, ")")
}

// chooseWrapper returns the function that receives the values of the expression statement at span, or "".
func (c *compiler) chooseWrapper(probe *checkResult, span cellsyntax.Span, isLast bool) string {
	node := probe.expressionStatements[span.Start]
	if node == nil || !probe.info.Types[node.X].IsValue() {
		return ""
	}
	results := listResultTypes(probe.info.TypeOf(node.X))
	call, isCall := ast.Unparen(node.X).(*ast.CallExpr)
	hasError := isCall && isErrorType(results[len(results)-1])
	if hasError {
		results = results[:len(results)-1]
	}
	isByteCount := false
	if hasError && findCalleeName(call) != nil && len(results) == 1 {
		count, isBasic := results[0].(*types.Basic)
		isByteCount = isBasic && count.Info()&types.IsInteger != 0 && byteCountPattern.MatchString(findCalleeName(call).Name)
	}
	isSuppressed := strings.HasPrefix(strings.TrimLeft(c.Cell.Text[span.End:], " \t"), ";")

	runtime := c.aliases.get(runtimePath)
	switch {
	case !isLast && hasError:
		line, _ := c.Cell.Position(span.Start)
		return fmt.Sprintf("%s.Position(\"%s, line %d\").WarnOnError", runtime, c.Cell.Label, line)
	case !isLast:
		return ""
	case hasError && (isByteCount || isSuppressed || len(results) == 0):
		return runtime + ".CheckLast"
	case isSuppressed:
		return runtime + ".DiscardValues"
	}
	return c.renderDisplayFunction(results, hasError)
}

// renderDisplayFunction returns the function that displays values of valueTypes. If hasError, an error follows them.
func (c *compiler) renderDisplayFunction(valueTypes []types.Type, hasError bool) string {
	show := "nil"
	if slices.ContainsFunc(valueTypes, c.needsLibraryDisplay) {
		show = c.aliases.get(widgetsPath) + ".Show"
	}
	return fmt.Sprintf("%s.Display{HasError: %t, Show: %s}.ShowValues", c.aliases.get(runtimePath), hasError, show)
}

func listResultTypes(t types.Type) (results []types.Type) {
	tuple, isTuple := t.(*types.Tuple)
	if !isTuple {
		return []types.Type{t}
	}
	for result := range tuple.Variables() {
		results = append(results, result.Type())
	}
	return results
}

func isErrorType(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// needsLibraryDisplay reports whether a value of type t may be one that package widgets has a view for.
func (c *compiler) needsLibraryDisplay(t types.Type) (needsLibrary bool) {
	if _, isFunction := t.Underlying().(*types.Signature); isFunction {
		return false
	}
	visitTypeObjects(types.Unalias(t), func(object types.Object) {
		needsLibrary = needsLibrary || object.Pkg() != nil && isLibraryPath(object.Pkg().Path())
	})
	if slice, ok := t.(*types.Slice); ok {
		t = slice.Elem()
	}
	return needsLibrary || types.IsInterface(t) && !isErrorType(t) && c.mentionsLibrary()
}

// mentionsLibrary reports whether the cell, or a value that it uses, depends on the library.
func (c *compiler) mentionsLibrary() bool {
	keys := c.findMentionedKeys()
	paths := c.aliases.findPaths(c.renderScope(keys, nil) + c.renderProbeFunction())
	for key := range keys {
		paths = append(paths, c.scope.variables[key].Types...)
	}
	return slices.ContainsFunc(paths, isLibraryPath)
}
