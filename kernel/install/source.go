package install

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepuq/deepuq"
)

// prepareSource returns the root of the module that cells compile against: checkout, or an unpacked [deepuq.Source].
func prepareSource(dirs layout, checkout string) (string, error) {
	if checkout == "" {
		directory := filepath.Join(dirs.kernel, "source")
		return directory, unpackFiles(deepuq.Source, directory)
	}
	directory, err := filepath.Abs(checkout)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(directory, runtimePackage)); err != nil {
		return "", fmt.Errorf("%s is not a checkout of deepuq: name the directory that holds its go.mod", directory)
	}
	if strings.Contains(directory, ",") {
		return "", fmt.Errorf("GoNB cannot use a path with a comma: rename %s", directory)
	}
	return directory, nil
}

// unpackFiles makes directory a copy of files. An up-to-date copy is not rewritten, since a kernel may be using it.
func unpackFiles(files fs.FS, directory string) error {
	if existing := os.DirFS(directory); containsFiles(existing, files) && containsFiles(files, existing) {
		return nil
	}
	if err := os.RemoveAll(directory); err != nil {
		return err
	}
	return os.CopyFS(directory, files)
}

// containsFiles reports whether every file of subset is in superset, with the same content.
func containsFiles(superset, subset fs.FS) bool {
	return walkFiles(subset, func(name string, expected []byte) error {
		if actual, err := fs.ReadFile(superset, name); err != nil || !bytes.Equal(actual, expected) {
			return fs.ErrNotExist
		}
		return nil
	}) == nil
}

// walkFiles calls visit for every file, in lexical order, until one call fails.
func walkFiles(files fs.FS, visit func(name string, content []byte) error) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}
