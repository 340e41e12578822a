// Package binary provides the agent's executable. A release of gfxmatrix embeds it. Other builds embed its
// source, and compile it once with the local Go.
package binary

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	module = "github.com/gfxmatrix/gfxmatrix"
	// sourceFolder is where agent.Source lies in the module.
	sourceFolder = "internal/agent"
	goVersion    = "1.26"
)

// Version is a hash of the agent's source.
var Version = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = eachSourceFile(func(name string, content []byte) error { // Embedded files can always be read.
		fmt.Fprintf(hash, "%s %d\n%s", name, len(content), content)
		return nil
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil))
})

func eachSourceFile(visit func(name string, content []byte) error) error {
	return fs.WalkDir(agent.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "source.go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		content, err := agent.Source.ReadFile(name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}

// For returns the path of the agent for Linux on a processor, such as amd64. The file is kept in the
// user's cache folder, or in dir if programs cannot run from there.
func For(ctx context.Context, processor, dir string) (string, error) {
	if caches, err := os.UserCacheDir(); err == nil {
		if kept := filepath.Join(caches, "gfxmatrix", "agent"); os.MkdirAll(kept, 0o755) == nil && scratch.CheckExecutable(kept) == nil {
			dir = kept
		}
	}
	program := filepath.Join(dir, Version()+"-"+processor)
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	err := provide(ctx, program, processor)
	if err == nil || ctx.Err() != nil {
		return program, err
	}
	// Fall back on gfxmatrix itself, which can act as the agent but starts more slowly.
	if runtime.GOOS == "linux" && runtime.GOARCH == processor {
		return os.Executable()
	}
	return "", runner.Unusable(fmt.Sprintf("the agent could not be built (%v): install Go %s, or use a release's archive of gfxmatrix", err, goVersion))
}

// provide creates the executable atomically. Concurrent runs wait for the first instead of each building
// it.
func provide(ctx context.Context, program, processor string) error {
	lock, _ := fsutil.WaitForLock(filepath.Dir(program)) // Without a lock, each run builds its own.
	defer lock.Release()
	if _, err := os.Stat(program); err == nil {
		return nil
	}
	work, err := os.MkdirTemp(filepath.Dir(program), "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	built := filepath.Join(work, "agent")
	if content, absent := prebuilt.ReadFile("prebuilt/" + processor); absent == nil {
		err = os.WriteFile(built, content, 0o755)
	} else {
		err = build(ctx, work, built, processor)
	}
	if err != nil {
		return err
	}
	return os.Rename(built, program)
}

func build(ctx context.Context, work, program, processor string) error {
	err := eachSourceFile(func(name string, content []byte) error {
		file := filepath.Join(work, sourceFolder, name)
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644))
	})
	if err := errors.Join(err, os.WriteFile(filepath.Join(work, "go.mod"), []byte("module "+module+"\ngo "+goVersion+".0\n"), 0o644)); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./"+path.Join(sourceFolder, "cmd"))
	command.Dir = work
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+processor, "GOAMD64=v1", "GOFLAGS=-mod=mod", "GOWORK=off")
	if printed, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w %s", err, strings.Join(strings.Fields(string(printed)), " "))
	}
	return nil
}
