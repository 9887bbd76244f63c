package main

import (
	"log"
	"os"
	"testing"
)

// TestMain gives every test and child process one backend, since a process chooses its default only once.
// The library's tests cover the others.
func TestMain(m *testing.M) {
	if err := os.Setenv("GOMLX_BACKEND", "go"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
