// Package xlaplugin locates XLA plugins and GPUs without loading either.
package xlaplugin

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// PathVariable names the environment variable that replaces the default directories of XLA plugins.
const PathVariable = "PJRT_PLUGIN_LIBRARY_PATH"

// Find returns the absolute path of the XLA plugin with the given name, such as "cpu" or "cuda".
func Find(name string) (string, error) {
	// go-xla's own search loads every plugin that it finds, and panics if dlopen rejects one.
	pattern := regexp.MustCompile(
		`^pjrt(_c_api|[-_]plugin)[-_]` + regexp.QuoteMeta(name) + `(_v[\d.]+)?(_plugin)?\.(so|dylib)$`)
	directories := listDirectories()
	for _, directory := range directories {
		entries, _ := os.ReadDir(directory) // A missing directory has no plugin.
		for _, entry := range entries {
			if pattern.MatchString(entry.Name()) {
				return filepath.Abs(filepath.Join(directory, entry.Name()))
			}
		}
	}
	return "", fmt.Errorf("there is no pjrt_c_api_%s_plugin in %s", name, strings.Join(directories, ", "))
}

// listDirectories returns the directories that go-xla installs to.
func listDirectories() (directories []string) {
	if path, ok := os.LookupEnv(PathVariable); ok {
		return filepath.SplitList(path)
	}
	roots := []string{"/usr/local/lib"}
	if home, err := os.UserHomeDir(); err == nil {
		userRoot := filepath.Join(home, ".local", "lib")
		if runtime.GOOS == "darwin" {
			userRoot = filepath.Join(home, "Library", "Application Support")
		}
		roots = []string{userRoot, roots[0]}
	}
	for _, root := range roots {
		directories = append(directories, filepath.Join(root, "go-xla"), filepath.Join(root, "go-xla", "nvidia"))
	}
	return directories
}

// HasNVIDIAGPU reports whether the device file of an NVIDIA GPU exists, natively or under WSL.
func HasNVIDIAGPU() bool {
	for _, path := range []string{"/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}
