package report

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/figure"
)

// Contents are the files of a report directory.
type Contents struct {
	// Files maps file names to their content. Nil content removes the file of an earlier report.
	Files map[string][]byte
	// Tables are written as NAME.md and NAME.tex.
	Tables map[string]figure.Table
	// Figures are written as NAME.png, NAME.svg and NAME.pdf.
	Figures map[string]figure.Figure
}

// CreateDirectory creates directory and checks that it is writable. Call it before a long computation to fail early.
func CreateDirectory(directory string) error {
	err := os.MkdirAll(directory, 0o777)
	if err == nil {
		err = unix.Access(directory, unix.W_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s (%w): choose another directory", directory, err)
	}
	return nil
}

// WriteDirectory writes contents into directory, and replaces each file atomically. A figure that cannot be drawn
// gives a warning, and its files from an earlier report are removed.
func WriteDirectory(directory string, contents Contents) (warnings []string, err error) {
	if err := CreateDirectory(directory); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	maps.Copy(files, contents.Files)
	for name, table := range contents.Tables {
		files[name+".md"] = []byte(table.Markdown())
		files[name+".tex"] = []byte(table.LaTeX())
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path := filepath.Join(directory, name); files[name] == nil {
			err = removeIfExists(path)
		} else {
			err = atomicfile.WriteBytes(path, files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(contents.Figures)) {
		updateFile := contents.Figures[name].Save
		if err := contents.Figures[name].Err(); err != nil {
			warnings = append(warnings, fmt.Sprintf("The figure %q is omitted (%v)", name, err))
			updateFile = removeIfExists
		}
		for _, extension := range []string{".png", ".svg", ".pdf"} {
			if err := updateFile(filepath.Join(directory, name+extension)); err != nil {
				return warnings, err
			}
		}
	}
	return warnings, nil
}

func removeIfExists(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
