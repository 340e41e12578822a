// Command cmd is the agent as a program of its own, which starts faster than all of gfxmatrix.
package main

import (
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/agent"
)

func main() {
	agent.RunIfCalled()
	os.Exit(2)
}
