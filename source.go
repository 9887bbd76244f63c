// Package deepuq embeds the project's source, so that the deepuq command can install its kernel without a checkout.
//
// The library is in the packages under uqlib, and notebook display in package widgets.
package deepuq

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"github.com/deepuq/deepuq/weights"
)

// Source holds the packages that the Jupyter kernel compiles cells against, the shipped weights and the notebooks.
var Source fs.FS = sourceFS{}

// The pattern weights/weights.go makes the root list that directory.
//
//go:embed go.mod go.sum internal kernel/cellruntime kernel/internal notebooks uqlib widgets weights/weights.go
var embeddedSource embed.FS

// sourceFS mounts package weights at its directory, so that a binary contains the weights once.
type sourceFS struct{}

func (sourceFS) Open(name string) (fs.File, error) {
	directory, relativePath, _ := strings.Cut(name, "/")
	if directory != "weights" || !fs.ValidPath(name) {
		return embeddedSource.Open(name)
	}
	files, err := weights.Open()
	if err != nil {
		return nil, err
	}
	return files.Open(path.Clean(relativePath))
}
