// Package e2e tests the kernel and the widgets in JupyterLab, driven by the chromium on PATH:
//
//	go test -tags e2e ./e2e
//
// The kernel, Jupyter's settings and the run store are in a temporary directory.
package e2e
