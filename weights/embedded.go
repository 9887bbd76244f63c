//go:build !externalweights

package weights

import (
	"embed"
	"io/fs"
)

//go:embed *.run *.go
var files embed.FS

// Open returns this package's directory, which holds a file KEY.run for each shipped run.
func Open() (fs.FS, error) { return files, nil }
