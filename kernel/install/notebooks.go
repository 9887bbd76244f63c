package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/deepuq/deepuq"
	"github.com/deepuq/deepuq/internal/atomicfile"
)

// manifest records what was copied into a directory, which distinguishes an outdated file from an edited one.
type manifest struct {
	Version int               `json:"version"`
	SHA256  map[string]string `json:"sha256"`
}

const (
	manifestName    = ".deepuq-notebooks.json"
	manifestVersion = 1
)

// CopyNotebooks copies the project's notebooks into dir, and returns the name of the first.
// It adds missing files and updates unedited ones. It never overwrites any other file,
// and reports to log, which may be nil, each edited file that has a newer version.
func CopyNotebooks(dir string, log io.Writer) (first string, err error) {
	shipped, err := fs.Sub(deepuq.Source, "notebooks")
	if err != nil {
		return "", err
	}
	if first, err = copyUnedited(shipped, dir, log); err != nil {
		return "", fmt.Errorf("cannot copy the notebooks (%w): name a directory that you can write to", err)
	}
	return first, nil
}

func copyUnedited(shipped fs.FS, dir string, log io.Writer) (first string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	copied := readManifest(dir)
	err = walkFiles(shipped, func(name string, content []byte) error {
		if path.Ext(name) == ".go" {
			return nil
		}
		if path.Ext(name) == ".ipynb" && path.Dir(name) == "." {
			first = cmp.Or(first, name)
		}
		target := filepath.Join(dir, name)
		existing, err := os.ReadFile(target)
		missing := errors.Is(err, fs.ErrNotExist)
		switch {
		case err != nil && !missing:
			return err
		case !missing && computeChecksum(existing) == computeChecksum(content):
		case missing || computeChecksum(existing) == copied.SHA256[name]:
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			if err := atomicfile.WriteBytes(target, content); err != nil {
				return err
			}
		default:
			if computeChecksum(content) != copied.SHA256[name] {
				logf(log, "Keeping your %s. To get the newer version, rename yours and start again.", target)
			}
			return nil
		}
		copied.SHA256[name] = computeChecksum(content)
		return nil
	})
	if err != nil {
		return "", err
	}
	text, err := json.MarshalIndent(copied, "", "  ")
	if err != nil {
		return "", err
	}
	return first, atomicfile.WriteBytes(filepath.Join(dir, manifestName), text)
}

// readManifest returns an empty manifest if dir has no valid one. Every differing file then counts as edited.
func readManifest(dir string) manifest {
	var m manifest
	text, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil || json.Unmarshal(text, &m) != nil || m.Version != manifestVersion || m.SHA256 == nil {
		return manifest{manifestVersion, map[string]string{}}
	}
	return m
}

func computeChecksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
