package server

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

var (
	cellSeparator   = regexp.MustCompile(`(?m)^--- cell\n`)
	outputSeparator = regexp.MustCompile(`(?m)^--- (ok|error)\n`)
)

// TestTranscripts runs each file of testdata in a new kernel. A file is a sequence of "--- cell", its code, "--- ok" or
// "--- error", and the expected text, in which "..." matches anything. A cell with neither succeeds and prints nothing.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			k := startKernel(t)
			for _, cell := range cellSeparator.Split(string(content), -1)[1:] {
				code, expected := cell, cellResult{status: "ok"}
				if match := outputSeparator.FindStringSubmatchIndex(cell); match != nil {
					code = cell[:match[0]]
					expected = cellResult{status: cell[match[2]:match[3]], text: strings.TrimSpace(cell[match[1]:])}
				}
				actual := k.execute(strings.TrimSpace(code))
				pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(expected.text), `\.\.\.`, ".*") + "$"
				if actual.status != expected.status || !regexp.MustCompile(pattern).MatchString(actual.text) {
					t.Errorf("\n--- cell\n%s--- expected %v\n--- actual %v", code, expected, actual)
				}
			}
		})
	}
}

func TestReadingStandardInputPrompts(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	request := k.submit(`var age int
fmt.Scan(&age)
name := must(bufio.NewReader(os.Stdin).ReadString('\n'))
fmt.Sprint(age+1, " ", strings.TrimSpace(name))`)
	for index, value := range []string{"41", "Ada"} {
		k.waitUntil("input_request", func() bool {
			count := 0
			for _, message := range k.listResponses(request) {
				if message.Type == "input_request" {
					count++
				}
			}
			return count > index
		})
		k.send(k.channels.Stdin, "input_reply", jupyter.Object{"value": value})
	}
	assert.Equal(t, cellResult{"ok", `"42 Ada"`}, k.waitForResult(request))

	request = k.send(k.channels.Shell, "execute_request", jupyter.Object{"code": "fmt.Scan(&age)", "allow_stdin": false})
	assert.Contains(t, k.waitForResult(request).text, "Error: EOF")
}

func TestSilentRequestPublishesNoOutput(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	request := k.send(k.channels.Shell, "execute_request", jupyter.Object{"code": "x := 2\nprintln(x)\nx", "silent": true})
	assert.Equal(t, cellResult{status: "ok"}, k.waitForResult(request))
	request = k.submit("x")
	assert.Equal(t, "2", k.waitForResult(request).text)
	assert.JSONEq(t, `{"code": "x", "execution_count": 1}`, string(k.waitForMessage(request, "execute_input").Content))
}
