// Package cellimports lists the packages that a notebook cell may use without importing them.
package cellimports

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Module is the path of deepuq's module.
const Module = "github.com/deepuq/deepuq"

// externalPaths are the packages of other modules that take precedence over others of the same name.
// The kernel finds the rest of the standard library, gonum and GoMLX by a search.
var externalPaths = []string{
	"context", "errors", "flag", "fmt", "log", "maps", "math", "math/rand/v2", "os", "path/filepath",
	"slices", "sort", "strconv", "strings", "time", "image/color",
	"github.com/gomlx/gomlx/core/graph",
	"github.com/janpfeifer/gonb/gonbui",
	"gonum.org/v1/gonum/floats",
	"gonum.org/v1/gonum/stat",
	"gonum.org/v1/gonum/stat/distuv",
	"gonum.org/v1/plot",
	"gonum.org/v1/plot/plotter",
	"gonum.org/v1/plot/vg",
}

// List returns the import paths, given the files of deepuq's module. The library's come first.
func List(module fs.FS) ([]string, error) {
	if _, err := fs.Stat(module, "uqlib"); err != nil {
		return nil, err
	}
	var paths []string
	for _, pattern := range []string{"widgets/*.go", "uqlib/*/*.go", "uqlib/*/*/*.go"} {
		files, err := fs.Glob(module, pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if !privatePattern.MatchString(file) {
				paths = append(paths, path.Join(Module, path.Dir(file)))
			}
		}
	}
	return append(slices.Compact(paths), externalPaths...), nil
}

// privatePattern matches the files that do not make an importable package.
var privatePattern = regexp.MustCompile(`/(internal|testdata)/|/[._]|_test\.go$`)

// Name returns the name that a package with this import path has by convention.
func Name(importPath string) string {
	name := path.Base(importPath)
	if strings.TrimRight(name, "0123456789") == "v" {
		return path.Base(path.Dir(importPath))
	}
	return name
}
