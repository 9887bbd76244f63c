package jupyter

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
)

// SignatureScheme is the only scheme that Jupyter uses by default, and the only one supported.
const SignatureScheme = "hmac-sha256"

// Connection is a kernel's connection file.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	SignatureScheme string `json:"signature_scheme"`
	Key             string `json:"key"`
}

// NewIPCConnection returns a connection over the Unix sockets whose paths start with pathPrefix.
func NewIPCConnection(pathPrefix, key string) Connection {
	return Connection{
		Transport: "ipc", IP: pathPrefix, SignatureScheme: SignatureScheme, Key: key,
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}
}

// ReadConnection reads and validates a connection file.
func ReadConnection(path string) (connection Connection, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return connection, err
	}
	switch err := json.Unmarshal(content, &connection); {
	case err != nil:
		return connection, fmt.Errorf("invalid connection file %s: %w", path, err)
	case connection.Transport != "tcp" && connection.Transport != "ipc":
		return connection, fmt.Errorf("%s has transport %q, expected tcp or ipc", path, connection.Transport)
	case connection.IP == "":
		return connection, fmt.Errorf("%s has no ip", path)
	case connection.Key != "" && connection.SignatureScheme != SignatureScheme:
		return connection, fmt.Errorf(
			"%s has signature_scheme %q, expected %s",
			path,
			connection.SignatureScheme,
			SignatureScheme,
		)
	}
	return connection, nil
}

// Write writes the connection file, for its owner only.
func (c Connection) Write(path string) error { return os.WriteFile(path, EncodeJSON(c), 0o600) }

func (c Connection) formatEndpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return "tcp://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}
