package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// Image is an image in a runtime's local store.
type Image struct {
	Runtime Runtime
	Name    string
	// ID is of the form sha256:HEX.
	ID           string
	Architecture string
	// Unpublished reports that the image was neither pulled from a registry nor pushed to one. Some
	// stores do not record that, and then it is false.
	Unpublished bool
}

// FindImage looks for an image in Docker and then in Podman. A runtime that does not work has no images.
func FindImage(ctx context.Context, name string) (Image, bool) {
	for _, program := range programs {
		r := Runtime{program}
		var found []struct {
			ID, Architecture string
			RepoDigests      []string
		}
		printed, err := r.Query(ctx, "image", "inspect", name)
		if err != nil || json.Unmarshal([]byte(printed), &found) != nil || len(found) == 0 {
			continue
		}
		// Podman leaves out the id's prefix, and files the images that it builds under localhost/.
		published := slices.ContainsFunc(found[0].RepoDigests, func(digest string) bool { return !strings.HasPrefix(digest, "localhost/") })
		return Image{r, name, "sha256:" + strings.TrimPrefix(found[0].ID, "sha256:"), found[0].Architecture, !published}, true
	}
	return Image{}, false
}

// unusedArchiveLifetime is how long the archive of an image that no run uses is kept.
const unusedArchiveLifetime = 7 * 24 * time.Hour

// Archive returns the path of the image's archive in dir, and saves it there unless an earlier call has.
// Saving takes minutes for a ROCm image, and the engine uploads an unchanged file only once. It deletes
// the archives of earlier images of the same name, and those that have not been used for a week.
func (i Image) Archive(ctx context.Context, dir string) (string, error) {
	folder := filepath.Join(dir, url.QueryEscape(i.Name))
	archive := filepath.Join(folder, strings.TrimPrefix(i.ID, "sha256:")+".tar")
	// The folder's time records the last use. The archive's must not change, or it is uploaded again.
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chtimes(folder, time.Now(), time.Now())); err != nil {
		return "", err
	}
	deleteUnused(dir)
	lock, err := fsutil.WaitForLock(folder)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	if _, err := os.Stat(archive); err == nil {
		return archive, nil
	}
	earlier, _ := os.ReadDir(folder)
	for _, entry := range earlier {
		_ = os.Remove(filepath.Join(folder, entry.Name())) // One that stays only takes space.
	}
	if _, err := i.Runtime.Output(ctx, "save", "--output", archive+".part", i.ID); err != nil {
		_ = os.Remove(archive + ".part") // It may not exist.
		return "", err
	}
	return archive, os.Rename(archive+".part", archive)
}

func deleteUnused(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedArchiveLifetime {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // The next run tries again.
		}
	}
}

// Docker prints "Loaded image ID: sha256:...", and Podman "Loaded image: sha256:...".
var loadedImage = regexp.MustCompile(`(?m)^Loaded image[^:]*: (\S+)`)

// Load reads an image from an archive, and returns its name.
func (r Runtime) Load(ctx context.Context, archive string) (string, error) {
	printed, err := r.Output(ctx, "load", "--input", archive)
	if err != nil {
		return "", err
	}
	found := loadedImage.FindStringSubmatch(printed)
	if found == nil {
		return "", fmt.Errorf("%s load named no image: %.200q", r.Program, printed)
	}
	return found[1], nil
}

// Remove deletes an image, unless a container uses it.
func (r Runtime) Remove(image string) error { return r.CleanUp("rmi", image) }
