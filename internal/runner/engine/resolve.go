package engine

import (
	"context"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

// Resolve asks the registry for the digest of a row's image, and pulls none of its layers.
func (r *Runner) Resolve(ctx context.Context, row plan.Row) (image string, err error) {
	r.once.Do(func() { r.connection, r.err = connect(ctx) })
	if r.err != nil {
		return "", r.err
	}
	err = r.connection.do(ctx, row.Name+": digest", func(ctx context.Context) error {
		// The engine gives the name under which it first saw this digest, which may be another's.
		known, err := r.base(row, "").ImageRef(ctx)
		name, _, _ := strings.Cut(row.Image, "@")
		_, digest, _ := strings.Cut(known, "@")
		image = name + "@" + digest
		return err
	})
	return image, err
}
