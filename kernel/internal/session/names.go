package session

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// Import paths that generated code uses.
const (
	mainPackagePath = "main"
	runtimePath     = cellimports.Module + "/kernel/cellruntime"
	promptPath      = runtimePath + "/prompt"
	widgetsPath     = cellimports.Module + "/widgets"
	modelPath       = cellimports.Module + "/uqlib/model"
	gonbUIPath      = "github.com/janpfeifer/gonb/gonbui"
)

// Functions of a generated program.
const (
	// EntryFunction is the function that the program's main function must call.
	EntryFunction = "_runCell"
	// StatementsFunction holds the cell's statements.
	StatementsFunction = "_cellStatements"
	userMainName       = "_f0_main"
)

// A mangled name is an underscore, one of these letters, a number, an underscore and the user's name.
const (
	packageTag   = 'p'
	storageTag   = 'v'
	temporaryTag = 't'
	functionTag  = 'f'
)

var (
	manglePattern = regexp.MustCompile(`\b_[pvtf]\d+_`)
	aliasPattern  = regexp.MustCompile(`\b_p(\d+)_`)
	nonWord       = regexp.MustCompile(`\W`)
)

func mangleName(tag rune, number int, name string) string {
	return fmt.Sprintf("_%c%d_%s", tag, number, name)
}

func demangleNames(text string) string { return manglePattern.ReplaceAllString(text, "") }

// DemangleFunction returns the user's name for a function of package main in a stack trace. It is empty for the
// top-level statements and for function literals in them.
func DemangleFunction(function string) string {
	name := strings.TrimPrefix(function, mainPackagePath+".")
	if strings.HasPrefix(name, StatementsFunction) {
		return ""
	}
	return strings.TrimSuffix(demangleNames(name), "[...]")
}

// aliasTable gives each import path a name that no user's name shadows, and that lasts for the session.
type aliasTable struct{ paths []string }

func (t *aliasTable) get(path string) string {
	index := slices.Index(t.paths, path)
	if index < 0 {
		index = len(t.paths)
		t.paths = append(t.paths, path)
	}
	return mangleName(packageTag, index, nonWord.ReplaceAllString(cellimports.Name(path), "_"))
}

// findPaths returns the import paths whose aliases code uses, sorted.
func (t *aliasTable) findPaths(code string) (paths []string) {
	for _, match := range aliasPattern.FindAllStringSubmatch(code, -1) {
		if index, err := strconv.Atoi(match[1]); err == nil && index < len(t.paths) {
			paths = append(paths, t.paths[index])
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// formatType returns t in Go syntax, and the notebook's types that it mentions. It returns "" if no cell can write t.
func (t *aliasTable) formatType(valueType types.Type) (source string, typeKeys []string) {
	for _, candidate := range []types.Type{valueType, types.Unalias(valueType)} {
		isWritable := true
		typeKeys = nil
		visitTypeObjects(candidate, func(object types.Object) {
			switch pkg := object.Pkg(); {
			case pkg == nil:
			case pkg.Path() != mainPackagePath:
				_, isType := object.(*types.TypeName)
				isWritable = isWritable && object.Exported() && (!isType || typeloader.IsImportable(pkg.Path()))
			case object.Parent() == pkg.Scope():
				typeKeys = append(typeKeys, object.Name())
			case object.Parent() != nil:
				isWritable = false
			}
		})
		if isWritable {
			return types.TypeString(candidate, t.qualify), typeKeys
		}
	}
	return "", nil
}

func (t *aliasTable) qualify(pkg *types.Package) string {
	if pkg.Path() == mainPackagePath {
		return ""
	}
	return t.get(pkg.Path())
}

// visitTypeObjects calls visit for each type name, field and method that occurs when t is written in Go syntax.
func visitTypeObjects(t types.Type, visit func(types.Object)) {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		visit(t.Obj())
		for argument := range t.TypeArgs().Types() {
			visitTypeObjects(argument, visit)
		}
	case *types.Map:
		visitTypeObjects(t.Key(), visit)
		visitTypeObjects(t.Elem(), visit)
	case interface{ Elem() types.Type }:
		visitTypeObjects(t.Elem(), visit)
	case *types.Tuple:
		for element := range t.Variables() {
			visitTypeObjects(element.Type(), visit)
		}
	case *types.Signature:
		visitTypeObjects(t.Params(), visit)
		visitTypeObjects(t.Results(), visit)
	case *types.Struct:
		for field := range t.Fields() {
			visit(field)
			visitTypeObjects(field.Type(), visit)
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			visit(method)
			visitTypeObjects(method.Type(), visit)
		}
		for embedded := range t.EmbeddedTypes() {
			visitTypeObjects(embedded, visit)
		}
	}
}

func isValidType(t types.Type) bool {
	return t != nil && !strings.Contains(types.TypeString(t, nil), types.Typ[types.Invalid].String())
}

func isLibraryPath(path string) bool {
	return path == widgetsPath || strings.HasPrefix(path, cellimports.Module+"/uqlib/")
}
