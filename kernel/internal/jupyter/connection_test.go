package jupyter

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadConnectionRejectsUnsafeSettings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernel.json")
	for expected, connection := range map[string]Connection{
		"has no ip":        {Transport: "tcp"},
		"expected tcp":     {Transport: "udp", IP: "127.0.0.1"},
		"signature_scheme": {Transport: "tcp", IP: "127.0.0.1", Key: "key", SignatureScheme: "hmac-md5"},
	} {
		require.NoError(t, connection.Write(path))
		_, err := ReadConnection(path)
		assert.ErrorContains(t, err, expected)
	}
}
