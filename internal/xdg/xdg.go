// Package xdg locates the user's data directory.
package xdg

import (
	"os"
	"path/filepath"
)

// DataHome returns the absolute path of $XDG_DATA_HOME, which defaults to ~/.local/share on every system.
func DataHome() (string, error) {
	if directory := os.Getenv("XDG_DATA_HOME"); directory != "" {
		return filepath.Abs(directory)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, ".local", "share"))
}
