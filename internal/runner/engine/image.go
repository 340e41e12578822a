package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
)

// Resolve returns the row's image as NAME@DIGEST, without pulling its layers. The digest of an image in
// this machine's Docker or Podman is its id there.
//
// A local image is used if it was built here and never pushed, or if the registry cannot supply the
// name. Otherwise the registry's is used, because a copy that was pulled earlier may be out of date.
func (r *Runner) Resolve(ctx context.Context, row plan.Row) (image string, err error) {
	if strings.Contains(row.Image, "@") {
		if err := r.connect(ctx); err != nil {
			return "", err
		}
		if _, isLocal := r.localImages.Load(row.Image); isLocal {
			return row.Image, nil
		}
		return r.resolveInRegistry(ctx, row)
	}
	// Connecting and asking Docker each take some tenths of a second, so they run side by side.
	connected := make(chan error)
	go func() { connected <- r.connect(ctx) }()
	local, isLocal := docker.FindImage(ctx, row.Image)
	if err := <-connected; err != nil {
		return "", err
	}
	if !local.Unpublished {
		image, err = r.resolveInRegistry(ctx, row)
		if _, noEngine := errors.AsType[runner.Unusable](err); err == nil || noEngine || !isLocal {
			return image, err
		}
	}
	if local.Architecture != "amd64" {
		return "", runner.Unusable(fmt.Sprintf("the image %s in %s is for %s: build it with --platform %s",
			row.Image, local.Runtime.Program, local.Architecture, platform))
	}
	image = row.Image + "@" + local.ID
	r.localImages.Store(image, local)
	return image, nil
}

func (r *Runner) resolveInRegistry(ctx context.Context, row plan.Row) (image string, err error) {
	err = r.connection.withReconnect(ctx, func(*session) error {
		return r.connection.do(ctx, row.Name+": digest", func(ctx context.Context) error {
			// The engine returns the name under which it first saw this digest, which may be another image's.
			known, err := r.emptyContainer().From(row.Image).ImageRef(ctx)
			if err == nil {
				name, _, _ := strings.Cut(row.Image, "@")
				_, digest, _ := strings.Cut(known, "@")
				image = name + "@" + digest
			}
			return err
		})
	})
	return image, withPullHint(err, row.Image)
}

func (r *Runner) emptyContainer() *dagger.Container {
	return r.connection.Container(dagger.ContainerOpts{Platform: platform})
}

// loadImage builds, imports or pulls the row's image, which must have been resolved.
func (r *Runner) loadImage(ctx context.Context, row plan.Row, source string) (*dagger.Container, error) {
	if row.Dockerfile != "" {
		return r.buildDockerfile(row, source).Sync(ctx)
	}
	if local, found := r.localImages.Load(row.Image); found {
		return r.importImage(ctx, local.(docker.Image))
	}
	container, err := r.emptyContainer().From(row.Image).Sync(ctx)
	return container, withPullHint(err, row.Image)
}

// importImage copies an image through an archive. Dagger's Host.ContainerImage is no alternative: it
// always runs `docker save`, and by default not for a remote engine.
func (r *Runner) importImage(ctx context.Context, image docker.Image) (*dagger.Container, error) {
	dir := filepath.Join(r.Scratch, "images")
	if caches, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(caches, "gfxmatrix"), 0o755) == nil {
		dir = filepath.Join(caches, "gfxmatrix", "images")
	}
	archive, err := image.Archive(ctx, dir)
	if err != nil {
		return nil, err
	}
	return r.emptyContainer().Import(r.connection.Host().File(archive)).Sync(ctx)
}

func (r *Runner) buildDockerfile(row plan.Row, source string) *dagger.Container {
	files := r.connection.uncachedDirectory(filepath.Join(source, row.Context))
	name, err := filepath.Rel(row.Context, row.Dockerfile)
	if err != nil || !filepath.IsLocal(name) {
		name = "gfxmatrix.Dockerfile"
		files = files.WithFile(name, r.connection.Host().File(filepath.Join(source, row.Dockerfile), dagger.HostFileOpts{NoCache: true}))
	}
	options := dagger.DirectoryDockerBuildOpts{Dockerfile: name, Platform: platform}
	for _, arg := range slices.Sorted(maps.Keys(row.Args)) {
		options.BuildArgs = append(options.BuildArgs, dagger.BuildArg{Name: arg, Value: row.Args[arg]})
	}
	return files.DockerBuild(options)
}

// pullHints say what to do about a failed pull. The first entry that matches the engine's error is used.
var pullHints = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`x509: `),
		"The engine does not trust the registry's certificate. Put the authority's certificate in ~/.config/dagger/ca-certificates " +
			"(on macOS, ~/Library/Application Support/dagger/ca-certificates), then remove the engine's container so that it is " +
			"made again: `docker rm -fv " + containerName + "`."},
	{regexp.MustCompile(`429 Too Many Requests|toomanyrequests`),
		"The registry limits pulls. Run `docker login`, or give the engine a mirror in ~/.config/dagger/engine.json."},
	{regexp.MustCompile(`pull access denied|40[13] (Unauthorized|Forbidden)|no basic auth credentials`),
		"The registry has no image IMAGE, or needs a login for it. Check the name, or run `docker login`."},
	{regexp.MustCompile(`: not found\b`),
		"The registry has no image IMAGE. Check its name and its tag."},
}

// withPullHint adds advice to an error of pulling an image. The error may be nil.
func withPullHint(err error, image string) error {
	for _, known := range pullHints {
		if err != nil && known.pattern.MatchString(err.Error()) {
			return runner.HintedError{Err: err, Hint: strings.ReplaceAll(known.hint, "IMAGE", image)}
		}
	}
	return err
}
