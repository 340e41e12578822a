package agent

import (
	"archive/tar"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	logSuffix = ".log"
	// abandonedAfter is the age at which a file in the spool is assumed to be left over from a killed run.
	abandonedAfter = 48 * time.Hour
)

// runInContainer runs a job and packs its files into an archive.
//
// The engine caches a command that succeeds, and returns no files from one that fails. A failed job must
// not be cached, but its files are needed. So it puts its archive in the spool, a volume that outlives the
// command, and exits with job.ExitSpooled.
func runInContainer(ctx context.Context, order job.Order) error {
	variable := order.Container.AttemptVariable
	if err := json.Unmarshal([]byte(os.Getenv(variable)), &order.Attempt); err != nil {
		return fmt.Errorf("read the attempt: %w", err)
	}
	spool := order.Container.Spool
	clearAbandoned(spool)
	if err := errors.Join(os.Unsetenv(variable), keepHome(order.Container.User)); err != nil {
		return err
	}
	if !order.Job.Shell {
		// Otherwise the engine would store these files with the cached result.
		defer os.RemoveAll(order.Places.Scratch)
	}
	logFile := filepath.Join(spool, order.Attempt.Name+logSuffix)
	defer os.Remove(logFile)

	r := newJobRun(order, filepath.Join(order.Places.Scratch, "output"))
	if err := r.do(ctx, logFile); err != nil {
		return err
	}
	if !r.failed() {
		if r.spentTree != nil {
			// The same goes for the build tree.
			defer r.spentTree.RemoveNew()
		}
		return r.pack(logFile, filepath.Join(order.Places.Output, job.ArchiveFile))
	}
	if err := r.pack(logFile, filepath.Join(spool, order.Attempt.Name)); err != nil {
		return err
	}
	return exitStatus(job.ExitSpooled)
}

// keepHome sets HOME to that of the image's user. Steps run as root, so that they can install packages.
func keepHome(imageUser string) error {
	name, _, _ := strings.Cut(imageUser, ":")
	for _, lookUp := range []func(string) (*user.User, error){user.Lookup, user.LookupId} {
		if account, err := lookUp(name); name != "" && err == nil {
			return os.Setenv("HOME", account.HomeDir)
		}
	}
	return nil
}

// pack puts the job's files into one archive, since the engine exports single files slowly.
func (r *jobRun) pack(logFile, archive string) error {
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	w := tar.NewWriter(buffered)
	err = errors.Join(w.AddFS(os.DirFS(r.output)), addFile(w, job.LogFile, logFile))
	for i := 0; err == nil && i < len(r.artifacts); i++ {
		err = addFile(w, path.Join(job.ArtifactsFolder, r.artifacts[i].Name), r.artifacts[i].Path)
	}
	return errors.Join(err, w.Close(), buffered.Flush(), file.Close())
}

func addFile(w *tar.Writer, name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: int64(info.Mode().Perm()), Size: info.Size()}); err != nil {
		return err
	}
	_, err = io.CopyN(w, file, info.Size())
	return err
}

func fetchArchive(from, to string) error {
	archive, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return exitStatus(job.ExitNotSpooled)
	} else if err != nil {
		return err
	}
	defer archive.Close()
	defer os.Remove(from)
	fetched, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(fetched, archive)
	return errors.Join(err, fetched.Close())
}

// clearAbandoned removes what it can of the files that earlier runs left in the spool.
func clearAbandoned(spool string) {
	entries, _ := os.ReadDir(spool)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(spool, entry.Name()))
		}
	}
}
