package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

// tokenConfig makes JUPYTER_TOKEN, which is otherwise only a default, override the user's configuration.
// The token cannot be an argument, because other users can read a command line.
const tokenConfig = `import os

c.IdentityProvider.token = c.PasswordIdentityProvider.token = os.environ["JUPYTER_TOKEN"]
`

// writeTokenConfig writes tokenConfig into directory, and returns the variables that make Jupyter require token.
func writeTokenConfig(directory, token string) (env []string, err error) {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return nil, err
	}
	for _, name := range []string{"jupyter_server_config.py", "jupyter_lab_config.py"} {
		if err := atomicfile.WriteBytes(filepath.Join(directory, name), []byte(tokenConfig)); err != nil {
			return nil, err
		}
	}
	searchPath := strings.TrimSuffix(directory+":"+os.Getenv("JUPYTER_CONFIG_PATH"), ":")
	return []string{"JUPYTER_TOKEN=" + token, "JUPYTER_CONFIG_PATH=" + searchPath}, nil
}

// verifyToken checks that the server at host accepts token, and rejects a request without one.
func verifyToken(ctx context.Context, host, token string) error {
	// A bare transport uses no proxy and follows no redirect. /lab redirects to the login page without a warning.
	transport := &http.Transport{DisableKeepAlives: true}
	isAccepted := func(authorization string) (bool, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/lab", nil)
		if err != nil {
			return false, err
		}
		request.Header.Set("Authorization", authorization)
		response, err := transport.RoundTrip(request)
		if err != nil {
			return false, err
		}
		return response.StatusCode == http.StatusOK, response.Body.Close()
	}
	withToken, errWithToken := isAccepted("token " + token)
	withoutToken, errWithoutToken := isAccepted("")
	err := errors.Join(errWithToken, errWithoutToken)
	if err == nil && withoutToken {
		err = errors.New("it accepts requests without a token")
	} else if err == nil && !withToken {
		err = errors.New("it rejects its own token")
	}
	if err != nil {
		return fmt.Errorf("JupyterLab was stopped (%w): remove the authentication and TLS settings from your "+
			"Jupyter configuration, or run deepuq kernel install and start Jupyter yourself", err)
	}
	return nil
}
