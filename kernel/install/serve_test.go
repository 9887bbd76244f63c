package install

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWaitForBuildBlocksDuringAnInstallation(t *testing.T) {
	dirs := setUpHome(t)
	assert.ErrorContains(t, waitForBuild(t.Context(), dirs, nil), "run deepuq kernel install")

	unlock, err := dirs.lock(t.Context(), nil)
	require.NoError(t, err)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, waitForBuild(cancelled, dirs, nil), context.Canceled)

	reader, writer := io.Pipe()
	result := make(chan error)
	go func() { result <- waitForBuild(t.Context(), dirs, writer) }()
	message := make([]byte, 256)
	_, err = reader.Read(message)
	require.NoError(t, err)
	assert.Contains(t, string(message), "Waiting for deepuq to finish compiling")

	writeExecutable(t, dirs.gonb(), "")
	unlock()
	assert.NoError(t, <-result)
}
