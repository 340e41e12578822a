package engine

import (
	"context"
	"regexp"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/binary"
)

const (
	agentsPath = "/gfxmatrix/agents"
	// takeAgent copies the agent from $1, in the volume, to $2. It exits with exitNotTaken if the volume
	// lacks it. offerAgent copies $2 into the volume as $1.
	takeAgent    = `[[ -e $1 ]] || exit 87; cp "$1" "$2"`
	offerAgent   = `cp "$2" "$1.$RANDOM" && mv "$_" "$1"`
	exitNotTaken = 87
)

var noShell = regexp.MustCompile(`(?i)\bbash\b.{0,20}(no such file|not found|executable file not found)`)

// withAgent adds the agent to an image. Each version of the agent is cached in a volume of the engine,
// because the Dagger module has no other storage that outlives a call and would have to build it every
// time.
func (r *Runner) withAgent(ctx context.Context, row string, image *dagger.Container) (*dagger.Container, error) {
	mounted := image.WithMountedCache(agentsPath, r.connection.CacheVolume("gfxmatrix-agents"))
	copyAgent := func(container *dagger.Container, script string) *dagger.Container {
		return container.WithExec([]string{"bash", "-c", script, "bash", agentsPath + "/" + binary.Version(), agentPath})
	}
	taken := copyAgent(mounted, takeAgent).WithoutMount(agentsPath)
	err := r.connection.do(ctx, row+": agent", func(ctx context.Context) error {
		if _, err := taken.Sync(ctx); exitStatus(err) != exitNotTaken {
			return err
		}
		program, err := binary.For(ctx, "amd64", r.Scratch)
		if err != nil {
			return err
		}
		if _, err := copyAgent(neverCached(mounted).WithMountedFile(agentPath, r.connection.Host().File(program)), offerAgent).Sync(ctx); err != nil {
			return err
		}
		_, err = taken.Sync(ctx)
		return err
	})
	if err != nil && noShell.MatchString(err.Error()) {
		err = runner.Unusable(job.NoBash)
	}
	return taken, err
}
