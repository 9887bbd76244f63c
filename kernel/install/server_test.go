package install

import (
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStartRefusesATakenPort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, listener.Close()) }()
	_, err = Jupyter{}.Start(t.Context(), LabOptions{Port: listener.Addr().(*net.TCPAddr).Port})
	assert.ErrorContains(t, err, listener.Addr().String())
	assert.ErrorContains(t, err, "--port")
}

func TestStartKeepsToLoopbackAndHidesTheToken(t *testing.T) {
	setUpHome(t)
	bin := t.TempDir()
	writeExecutable(
		t,
		filepath.Join(bin, "jupyter-lab"),
		"#!/bin/sh\necho \"$@\" >args; echo $JUPYTER_TOKEN >token; exit 3",
	)
	t.Setenv("JUPYTER_TOKEN", "")
	_, err := Jupyter{Bin: bin}.Start(t.Context(), LabOptions{Dir: bin})
	assert.ErrorContains(t, err, "JupyterLab failed")
	assert.ErrorContains(t, err, "exit status 3")

	args, token := readFile(t, filepath.Join(bin, "args")), strings.TrimSpace(readFile(t, filepath.Join(bin, "token")))
	assert.Contains(t, args, "--ip=127.0.0.1 ")
	assert.GreaterOrEqual(t, len(token), 26)
	assert.NotContains(t, args, token)
}

func TestVerifyTokenRejectsAnOpenServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	assert.ErrorContains(t, verifyToken(t.Context(), server.Listener.Addr().String(), "token"), "without a token")
}
