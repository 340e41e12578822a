package shim

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// failedVariable is set for a hipcc whose compile has already run and failed. It holds the job.Exit, as JSON.
const failedVariable = "GFXMATRIX_FAILED"

// Hipcc compiles without starting hipcc, if the cache knows how hipcc would call clang. Otherwise it
// runs hipcc. Its arguments are the real hipcc, the name by which it was called, and hipcc's own.
func Hipcc(args []string) error {
	program, args := args[0], args[1:]
	settings, scratch, inCell := load()
	if !inCell || settings.Cache.Dir == "" || os.Getenv(nestedVariable) != "" {
		return become(program, args)
	}
	env := os.Environ()
	call, known := cache.TranslateHipcc(settings.Cache, &exec.Cmd{Path: program, Args: args, Env: env, SysProcAttr: dieWithParent()})
	if !known {
		return become(program, args)
	}
	for _, variable := range call.Env {
		name, value, _ := strings.Cut(variable, "=")
		os.Setenv(name, value)
	}
	exit, err := runCompiler(call.Program, call.Args, settings, scratch)
	if err != nil || !exit.Failed() {
		return err
	}
	// Each release of hipcc has its own last words and exit status for a failure, so hipcc runs after all.
	// The shim in front of clang then repeats the failure's status, and does not compile again.
	status, _ := json.Marshal(exit)
	return fmt.Errorf("run %s: %w", program, syscall.Exec(program, args, append(env, failedVariable+"="+string(status))))
}

// answerHipcc handles a call of clang by a hipcc that Hipcc started for one of its two special purposes.
// It reports false for any other call.
func answerHipcc(program string, args []string) (handled bool, err error) {
	dryRun, failure := os.Getenv(cache.DryRunVariable) != "", os.Getenv(failedVariable)
	if !dryRun && failure == "" {
		return false, nil
	}
	var exit job.Exit
	switch {
	case cmdline.Parse(args, ".").Mode == cmdline.Query:
		return true, become(program, args)
	case dryRun:
		return true, cache.PrintCall(program, args)
	case json.Unmarshal([]byte(failure), &exit) == nil:
		return true, endAs(exit)
	default:
		return false, nil
	}
}
