// Package typeloader imports packages for go/types from the build cache, and keeps them in memory between cells.
package typeloader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Config says how to run the go command.
type Config struct {
	// Directory is the root of the module that cells are built in.
	Directory string
	// Env is added to this process's environment.
	Env []string
	// BuildFlags are passed to go list.
	BuildFlags []string
	// ProcessGroup is the ID of the process group that the command joins. If it is 0, the command starts a new one.
	ProcessGroup int
}

// Loader caches the results of go list. It is not safe for concurrent use.
type Loader struct {
	config   Config
	fileSet  *token.FileSet
	importer types.Importer
	packages map[string]*listedPackage
	// modificationTimes holds the files and directories whose change makes the cache stale.
	modificationTimes map[string]time.Time
	pathsByName       map[string][]string
}

// listedPackage is a part of the output of go list -json.
type listedPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles, Deps                 []string
	Module                        *module
	Error                         *listError
	DepsErrors                    []*listError
}

type module struct {
	Path, Version, Dir string
	Replace            *module
}

type listError struct{ Err string }

// isEditable reports whether the package is in a directory of the user's, and not in GOROOT or the module cache.
func (p *listedPackage) isEditable() bool {
	return p.Module != nil && (p.Module.Version == "" || p.Module.Replace != nil && p.Module.Replace.Version == "")
}

// ImportError reports a package that cannot be found or compiled.
type ImportError struct {
	Path, Message string
	// IsMissing is true if no required module provides the package, so that go get may help.
	IsMissing bool
}

func (e *ImportError) Error() string { return fmt.Sprintf("cannot import %q: %s", e.Path, e.Message) }

// New returns a loader with an empty cache.
func New(config Config) *Loader {
	l := &Loader{
		config:            config,
		fileSet:           token.NewFileSet(),
		packages:          map[string]*listedPackage{},
		modificationTimes: map[string]time.Time{},
	}
	l.importer = importer.ForCompiler(l.fileSet, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(l.packages[path].Export)
	})
	l.watchFile(filepath.Join(config.Directory, "go.mod"))
	l.watchFile(filepath.Join(config.Directory, "go.work"))
	return l
}

// Refresh returns l, or a new loader if config differs or a file has changed since l listed it.
func (l *Loader) Refresh(config Config) *Loader {
	if l == nil || !slices.Equal(l.config.Env, config.Env) || !slices.Equal(l.config.BuildFlags, config.BuildFlags) {
		return New(config)
	}
	for path, modificationTime := range l.modificationTimes {
		if !getModificationTime(path).Equal(modificationTime) {
			return New(config)
		}
	}
	return l
}

func (l *Loader) watchFile(path string) { l.modificationTimes[path] = getModificationTime(path) }

// getModificationTime returns the zero time for a file that does not exist.
func getModificationTime(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Position returns the position of an imported object. Its column is unknown.
func (l *Loader) Position(object types.Object) token.Position {
	position := l.fileSet.Position(object.Pos())
	if listed := l.packages[object.Pkg().Path()]; listed != nil && strings.HasPrefix(position.Filename, "$GOROOT") {
		position.Filename = filepath.Join(listed.Dir, filepath.Base(position.Filename))
	}
	return position
}

// Directory returns the source directory of an imported package.
func (l *Loader) Directory(path string) string { return l.packages[path].Dir }

// Dependencies returns the packages that a loaded package imports, directly or not.
func (l *Loader) Dependencies(path string) []string {
	if listed := l.packages[path]; listed != nil {
		return listed.Deps
	}
	return nil
}

// Preload compiles and lists, in one command, those of paths that are not yet cached.
// It fails only if the go command does; [Loader.Import] reports the errors of each package.
func (l *Loader) Preload(ctx context.Context, paths ...string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		listed := l.packages[path]
		return path == "unsafe" || listed != nil && !getModificationTime(listed.Export).IsZero()
	})
	if len(paths) == 0 {
		return nil
	}
	const fields = "-json=ImportPath,Name,Dir,Export,GoFiles,Deps,Module,Error,DepsErrors"
	packages, err := l.listPackages(ctx, append([]string{"-export", "-deps", fields, "--"}, paths...))
	for _, listed := range packages {
		l.packages[listed.ImportPath] = listed
		if listed.isEditable() && listed.Dir != "" {
			l.watchFile(listed.Dir)
			for _, name := range listed.GoFiles {
				l.watchFile(filepath.Join(listed.Dir, name))
			}
		}
	}
	return err
}

// Import returns the package with an import path. A package that is missing or does not compile gives an [ImportError].
func (l *Loader) Import(ctx context.Context, path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if err := l.Preload(ctx, path); err != nil {
		return nil, err
	}
	listed := l.packages[path]
	switch {
	case listed == nil:
		return nil, &ImportError{Path: path, Message: "invalid import path"}
	case listed.Error != nil:
		isMissing := strings.Contains(listed.Error.Err, "go get") || strings.Contains(listed.Error.Err, "go.sum")
		return nil, &ImportError{Path: path, Message: strings.TrimSpace(listed.Error.Err), IsMissing: isMissing}
	case len(listed.DepsErrors) > 0:
		message := strings.TrimSpace(listed.DepsErrors[0].Err)
		return nil, &ImportError{Path: path, Message: message, IsMissing: strings.Contains(message, "go get")}
	}
	imported, err := l.importer.Import(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the compiled package %s (%w): build deepuq with the installed Go", path, err)
	}
	return imported, nil
}

// IsImportable reports whether a cell may import path.
func IsImportable(path string) bool {
	elements := strings.Split(path, "/")
	return !slices.Contains(elements, "internal") && !slices.Contains(elements, "vendor")
}

func (l *Loader) listPackages(ctx context.Context, arguments []string) (packages []*listedPackage, err error) {
	command := exec.CommandContext(ctx, "go", slices.Concat([]string{"list", "-e"}, l.config.BuildFlags, arguments)...)
	command.Dir = l.config.Directory
	command.Env = append(command.Environ(), l.config.Env...)
	// An interrupt must also stop the compilers that the command has started.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: l.config.ProcessGroup}
	command.Cancel = func() error {
		return syscall.Kill(-cmp.Or(l.config.ProcessGroup, command.Process.Pid), syscall.SIGINT)
	}
	command.WaitDelay = time.Second
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("go list failed (%w): %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		listed := new(listedPackage)
		if err := decoder.Decode(listed); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		packages = append(packages, listed)
	}
}
