//go:build externalweights

package weights

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Open returns $DEEPUQ_SOURCE/weights, which holds a file KEY.run for each shipped run.
// A missing directory is an error, since callers would otherwise train the shipped runs again.
func Open() (fs.FS, error) {
	source := os.Getenv("DEEPUQ_SOURCE")
	directory := filepath.Join(source, "weights")
	if info, err := os.Stat(directory); source == "" || err != nil || !info.IsDir() {
		return nil, fmt.Errorf(
			"DEEPUQ_SOURCE=%q has no weights directory: set it to deepuq's source, or install the kernel again", source)
	}
	return os.DirFS(directory), nil
}
