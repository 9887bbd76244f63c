package completion

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/session"
)

// placeholder stands for the word at the cursor, which may be empty or a keyword.
const placeholder = "_cursor_"

// Match is a word that can replace the text before the cursor.
type Match struct {
	Text string
	// Kind is one of the types that JupyterLab has an icon for, such as "function".
	Kind string
	// Signature is the type of the object, if that is known.
	Signature string
}

// matchSet holds the first match that was added for each text.
type matchSet map[string]Match

func (s matchSet) add(match Match) {
	_, isPresent := s[match.Text]
	if !isPresent && match.Text != placeholder && match.Text != "_" && !session.IsGeneratedName(match.Text) {
		s[match.Text] = match
	}
}

// addObject adds an object that package main can refer to.
func (s matchSet) addObject(object types.Object) {
	if object.Pkg() != nil && object.Pkg().Name() != "main" && !object.Exported() {
		return
	}
	match := Match{Text: object.Name(), Kind: "instance", Signature: types.TypeString(object.Type(), qualifyByName)}
	switch object.(type) {
	case *types.Func:
		match.Kind = "function"
	case *types.Builtin:
		match.Kind, match.Signature = "function", ""
	case *types.TypeName:
		match.Kind, match.Signature = "class", ""
	}
	s.add(match)
}

func qualifyByName(pkg *types.Package) string {
	if pkg.Name() == "main" {
		return ""
	}
	return pkg.Name()
}

// Complete returns the sorted matches for the text of code from start to cursor. Both are byte offsets.
func Complete(analyze Analyzer, code string, cursor int) (matches []Match, start int, err error) {
	word := findWord(code, cursor)
	edited := code[:word.Start] + placeholder + code[word.End:]
	analysis, err := analyze(parseIncomplete(edited, word.Start+len(placeholder)))
	if err != nil {
		return nil, cursor, err
	}
	identifier := analysis.FindIdentifier(word.Start)
	if identifier == nil || identifier.Name != placeholder || cellsyntax.IsCellMagic(code) {
		return nil, cursor, nil // The cursor is in a string, a comment or a magic.
	}

	candidates := matchSet{}
	switch parent := findParent(analysis.File, identifier).(type) {
	case *ast.SelectorExpr:
		if parent.Sel == identifier {
			candidates.addSelections(analysis, parent.X)
		} else {
			candidates.addScope(analysis, identifier.Pos())
		}
	default:
		if !candidates.addLiteralFields(analysis, identifier) || word.Start < cursor {
			candidates.addScope(analysis, identifier.Pos())
		}
	}
	return candidates.filterByPrefix(code[word.Start:cursor]), word.Start, nil
}

// filterByPrefix ignores case only if nothing matches exactly.
func (s matchSet) filterByPrefix(prefix string) (matches []Match) {
	for _, normalize := range []func(string) string{strings.Clone, strings.ToLower} {
		for _, text := range slices.Sorted(maps.Keys(s)) {
			if strings.HasPrefix(normalize(text), normalize(prefix)) {
				matches = append(matches, s[text])
			}
		}
		if len(matches) > 0 {
			break
		}
	}
	return matches
}

func findParent(file *ast.File, child ast.Node) (parent ast.Node) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if node == child {
			parent = stack[len(stack)-1]
		}
		return parent == nil
	})
	return parent
}

// addSelections adds what can follow "operand.". A variable called table offers its members and those of the package.
func (s matchSet) addSelections(analysis *session.Analysis, operand ast.Expr) {
	var pkg *types.Package
	if name, ok := operand.(*ast.Ident); ok {
		if imported, ok := analysis.Info.Uses[name].(*types.PkgName); ok {
			pkg = imported.Imported()
		} else {
			pkg = analysis.FindDefaultPackage(name.Name)
		}
	}
	if operandType := analysis.Info.TypeOf(operand); operandType != nil {
		for _, name := range listMemberNames(operandType, map[types.Type]bool{}) {
			if member, _, _ := types.LookupFieldOrMethod(operandType, true, analysis.Package, name); member != nil {
				s.addObject(member)
			}
		}
	}
	if pkg != nil {
		for _, name := range pkg.Scope().Names() {
			s.addObject(pkg.Scope().Lookup(name))
		}
	}
}

func dereference(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// listMemberNames returns the names of the fields and methods of t and of the types that it embeds.
func listMemberNames(t types.Type, visited map[types.Type]bool) (names []string) {
	if t = dereference(t); visited[t] {
		return nil
	}
	visited[t] = true
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for method := range named.Methods() {
			names = append(names, method.Name())
		}
	}
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		for method := range underlying.Methods() {
			names = append(names, method.Name())
		}
	case *types.Struct:
		for field := range underlying.Fields() {
			names = append(names, field.Name())
			if field.Embedded() {
				names = append(names, listMemberNames(field.Type(), visited)...)
			}
		}
	}
	return names
}

// addLiteralFields adds the fields of a struct literal in which identifier is a key, and reports whether it is one.
func (s matchSet) addLiteralFields(analysis *session.Analysis, identifier *ast.Ident) bool {
	parent := findParent(analysis.File, identifier)
	if pair, ok := parent.(*ast.KeyValueExpr); ok && pair.Key == identifier {
		parent = findParent(analysis.File, pair)
	}
	literal, ok := parent.(*ast.CompositeLit)
	if !ok || analysis.Info.TypeOf(literal) == nil {
		return false
	}
	structure, ok := dereference(analysis.Info.TypeOf(literal)).Underlying().(*types.Struct)
	if ok {
		for field := range structure.Fields() {
			s.addObject(field)
		}
	}
	return ok
}

var definitionKinds = map[token.Token]string{
	token.IMPORT: "module", token.CONST: "instance", token.VAR: "instance", token.TYPE: "class", token.FUNC: "function",
}

// addScope adds the names that are visible at position, and the keywords.
func (s matchSet) addScope(analysis *session.Analysis, position token.Pos) {
	innermost := analysis.Package.Scope().Innermost(position)
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if _, object := innermost.LookupParent(name, position); object != nil {
				s.addObject(object)
			}
		}
	}
	for _, definition := range analysis.ListDefinitions() {
		s.add(Match{Text: definition.Key, Kind: definitionKinds[definition.Kind]})
	}
	for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
		s.add(Match{Text: keyword.String(), Kind: "keyword"})
	}
}
