package figure

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

// Save writes the figure in the format of the extension of path: .png (300 dpi), .svg or .pdf.
// It replaces the file atomically: after any error, the previous file is unchanged.
func (f Figure) Save(path string) error {
	var render func() ([]byte, error)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		render = f.renderPrintPNG
	case ".svg":
		render = f.SVG
	case ".pdf":
		render = f.PDF
	default:
		return fmt.Errorf("cannot save a figure as %q: use the extension .png, .svg or .pdf", path)
	}
	content, err := render()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, content)
}
