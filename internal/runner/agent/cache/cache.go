// Package cache is the agent's compiler cache. It is compiled into the agent, so it imports only the
// standard library.
package cache

import (
	"os"
	"os/exec"
)

// Settings say where a cell builds, and with what.
type Settings struct {
	// Dir holds the cache. Cells, rows and runs may use it at the same time.
	Dir string
	// Toolchain is the fingerprint of the row's toolchain.
	Toolchain string
	// Source is the cell's copy of the project, and Scratch its own temporary folder.
	Source, Scratch string
	// Secrets names the variables whose values must stay out of the cache.
	Secrets []string
}

// Run takes the place of compiler.Run.
func Run(_ Settings, compiler *exec.Cmd) error { return compiler.Run() }

// Open makes the cache ready for a cell. After an error the cell has to build without it.
func Open(dir string) error { return os.MkdirAll(dir, 0o755) }

// Trim bounds the size of the cache.
func Trim(string) {}
