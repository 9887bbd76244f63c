package install

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const defaultPort = 8888

// LabOptions configure [Jupyter.Start].
type LabOptions struct {
	// Dir is the directory that JupyterLab shows. If empty, it is the current one.
	Dir string
	// Notebook is the file within Dir that a browser opens first. If empty, it opens the launcher.
	Notebook string
	// Browser opens the user's browser.
	Browser bool
	// IP is the address to listen on. If empty, it is 127.0.0.1, which only this machine can reach.
	IP string
	// Port is the port to listen on. If 0, it is 8888 or, if that is taken, any free one.
	Port int
	// Log receives Jupyter's warnings. If nil, they are dropped.
	Log io.Writer
}

// Server is a running JupyterLab.
type Server struct {
	host, token string
	stop        context.CancelFunc
	done        chan struct{}
	err         error // why it ended, once done is closed
}

// Start starts JupyterLab, and returns once it accepts connections. It runs until ctx ends or [Server.Close] is called.
// Clients need its token, which is JUPYTER_TOKEN or else random.
func (j Jupyter) Start(ctx context.Context, opts LabOptions) (*Server, error) {
	ip := cmp.Or(opts.IP, "127.0.0.1")
	port, err := findFreePort(ip, opts.Port)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	host := ip
	if net.ParseIP(ip).IsUnspecified() {
		host = "127.0.0.1"
	}
	dirs, err := userLayout()
	if err != nil {
		return nil, err
	}
	token := cmp.Or(os.Getenv("JUPYTER_TOKEN"), rand.Text())
	env, err := writeTokenConfig(filepath.Join(dirs.home, "jupyter-config"), token)
	if err != nil {
		return nil, err
	}
	env = append(env, "PATH="+dirs.bin()+":"+os.Getenv("PATH")) // Terminals find deepuq there.
	ctx, stop := context.WithCancel(ctx)
	s := &Server{
		host:  net.JoinHostPort(host, port),
		token: token,
		stop:  stop,
		done:  make(chan struct{}),
	}
	args := []string{
		"--ip=" + ip, "--port=" + port, "--port-retries=0", "--log-level=WARN",
		"--ServerApp.root_dir=" + dir, "--ServerApp.base_url=/",
		"--LabApp.default_url=" + buildLabPath(opts.Notebook).EscapedPath(),
		"--MappingKernelManager.default_kernel_name=" + KernelName,
	}
	if !opts.Browser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	cmd := newCommand(ctx, dir, env, filepath.Join(j.Bin, "jupyter-lab"), args...)
	cmd.Stdout, cmd.Stderr = opts.Log, opts.Log
	go func() {
		defer close(s.done)
		if err := cmd.Run(); err != nil && ctx.Err() == nil {
			s.err = fmt.Errorf("JupyterLab failed (%w): see its messages, or run deepuq doctor", err)
		}
	}()

	if err = s.waitUntilListening(ctx); err == nil {
		err = verifyToken(ctx, s.host, token)
	}
	if err != nil {
		_ = s.Close() // err has the cause.
		return nil, err
	}
	return s, nil
}

func (s *Server) waitUntilListening(ctx context.Context) error {
	const pollInterval = 50 * time.Millisecond
	for {
		if conn, err := net.Dial("tcp", s.host); err == nil {
			return conn.Close()
		}
		select {
		case <-s.done:
			return cmp.Or(s.err, ctx.Err(), errors.New("JupyterLab exited at once: see its messages, or run deepuq doctor"))
		case <-time.After(pollInterval):
		}
	}
}

// findFreePort returns a port that can be listened on, chosen as [LabOptions] says.
func findFreePort(ip string, requestedPort int) (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, strconv.Itoa(cmp.Or(requestedPort, defaultPort))))
	if err != nil && requestedPort == 0 {
		listener, err = net.Listen("tcp", net.JoinHostPort(ip, "0"))
	}
	if err != nil {
		return "", fmt.Errorf("%w: choose another --port or --ip", err)
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// buildLabPath returns the URL path of a notebook.
func buildLabPath(notebook string) *url.URL {
	if notebook == "" {
		return &url.URL{Path: "/lab"}
	}
	return &url.URL{Path: "/lab/tree/" + notebook}
}

// URL returns the address, token included, that opens notebook, or the launcher if that is empty.
func (s *Server) URL(notebook string) string {
	u := buildLabPath(notebook)
	u.Scheme, u.Host, u.RawQuery = "http", s.host, url.Values{"token": {s.token}}.Encode()
	return u.String()
}

// Wait returns when the server has ended, with an error only if it failed.
func (s *Server) Wait() error {
	<-s.done
	return s.err
}

// Close stops the server and its kernels, and waits for them.
func (s *Server) Close() error {
	s.stop()
	return s.Wait()
}
