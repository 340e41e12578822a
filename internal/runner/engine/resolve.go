package engine

import (
	"context"
	"strings"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

// Resolve asks the registry for the digest of a row's image, and pulls none of its layers.
func (r *Runner) Resolve(ctx context.Context, row plan.Row) (image string, err error) {
	r.once.Do(func() { r.connection, r.err = connect(ctx) })
	if r.err != nil {
		return "", r.err
	}
	err = r.connection.persist(ctx, func(*session) error {
		return r.connection.do(ctx, row.Name+": digest", func(ctx context.Context) (err error) {
			image, err = withDigest(ctx, row.Image, r.base(row, ""))
			return err
		})
	})
	return image, err
}

// withDigest gives an image's address with the digest of a container that was made from it.
func withDigest(ctx context.Context, image string, container *dagger.Container) (string, error) {
	// The engine gives the name under which it first saw this digest, which may be another's.
	known, err := container.ImageRef(ctx)
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(image, "@")
	_, digest, _ := strings.Cut(known, "@")
	return name + "@" + digest, nil
}
