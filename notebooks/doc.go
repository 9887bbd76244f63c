// Package notebooks has no code. Its directory holds the Jupyter notebooks that deepuq lab copies for the user.
package notebooks

//go:generate go run ./internal/mockcatalogue
