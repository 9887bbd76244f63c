package typeloader

import (
	"cmp"
	"context"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// searchRoots maps a package that cells depend on to the directories of its module that FindByName searches.
// A pattern such as module/... would make go list load the whole module graph, which needs the network.
var searchRoots = map[string][]string{
	"gonum.org/v1/gonum/floats":         {"."},
	"gonum.org/v1/plot":                 {"."},
	"github.com/janpfeifer/gonb/gonbui": {"gonbui", "cache"},
	"github.com/gomlx/gomlx/core/graph": {"."},
	"github.com/gomlx/compute":          {"."},
}

// FindByName returns the import paths of the packages called name in the standard library, gonum, GoMLX and GoNB.
// Those of the standard library come first, and then the shorter ones.
func (l *Loader) FindByName(ctx context.Context, name string) ([]string, error) {
	if l.pathsByName != nil {
		return l.pathsByName[name], nil
	}
	arguments := []string{"-find", "-json=ImportPath,Name,Module", "std"}
	for importPath := range searchRoots {
		arguments = append(arguments, importPath)
	}
	listedPackages, err := l.listPackages(ctx, arguments)
	if err != nil {
		return nil, err
	}
	var standardPackages, modulePackages []*listedPackage
	for _, listed := range listedPackages {
		directories, isRoot := searchRoots[listed.ImportPath]
		if !isRoot {
			standardPackages = append(standardPackages, listed)
		} else if listed.Module != nil {
			for _, directory := range directories {
				modulePackages = append(modulePackages, walkPackages(listed.Module, directory)...)
			}
		}
	}
	l.pathsByName = map[string][]string{}
	for _, packages := range [][]*listedPackage{standardPackages, modulePackages} {
		slices.SortFunc(packages, func(a, b *listedPackage) int {
			return cmp.Or(len(a.ImportPath)-len(b.ImportPath), strings.Compare(a.ImportPath, b.ImportPath))
		})
		for _, listed := range packages {
			if IsImportable(listed.ImportPath) {
				l.pathsByName[listed.Name] = append(l.pathsByName[listed.Name], listed.ImportPath)
			}
		}
	}
	return l.pathsByName[name], nil
}

// walkPackages returns the name and import path of each library package of m in and below root.
func walkPackages(m *module, root string) (packages []*listedPackage) {
	isFound := map[string]bool{}
	// An unreadable directory has no package, so the walk cannot fail.
	_ = fs.WalkDir(os.DirFS(m.Dir), root, func(name string, _ fs.DirEntry, _ error) error {
		directory := path.Dir(name)
		if path.Base(name) == "testdata" {
			return fs.SkipDir
		}
		if isFound[directory] || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(m.Dir, name), nil, parser.PackageClauseOnly)
		if err == nil && file.Name.Name != "main" {
			isFound[directory] = true
			packages = append(packages, &listedPackage{ImportPath: path.Join(m.Path, directory), Name: file.Name.Name})
		}
		return nil
	})
	return packages
}
