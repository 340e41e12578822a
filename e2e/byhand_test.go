package e2e_test

import (
	"strings"
	"testing"

	"dagger.io/dagger"
)

// realReleases are the tags of the images with a real ROCm, as Debian builds it.
var realReleases = []string{"trixie", "forky", "sid"}

// realRow is the rocm key for one of them. Its name is the tag.
func realRow(tag string) string {
	return "rocm: [{name: " + tag + ", image: REGISTRY/hip:" + tag + "}]\n"
}

// onRealReleases runs a test on each, and gives it the tag.
func onRealReleases(t *testing.T, test func(t *testing.T, tag string)) {
	t.Helper()
	t.Parallel()
	for _, tag := range realReleases {
		t.Run(tag, func(t *testing.T) {
			engineTest(t)
			test(t, tag)
		})
	}
}

// byHand runs shell code on a copy of the project, in a container that gfxmatrix has not touched. That
// is the truth that cells are held against. It returns the exit status, all that was printed, and a
// folder with what the code left in /src/kept.
func (p *project) byHand(tag, packages, script string) (status int, printed, kept string) {
	p.t.Helper()
	client, err := dagger.Connect(p.t.Context())
	must(p.t, err)
	defer client.Close()
	container := client.Container().From(registry + "/hip:" + tag)
	if packages != "" {
		container = container.WithExec([]string{"sh", "-c", "apt-get update && apt-get install --yes --no-install-recommends " + packages})
	}
	container = container.WithDirectory("/src", client.Host().Directory(p.dir, dagger.HostDirectoryOpts{Exclude: []string{"gfxmatrix-out"}})).
		WithWorkdir("/src").
		WithExec([]string{"bash", "-c", `mkdir -p kept; bash -ec "$0" 2>&1`, script}, dagger.ContainerWithExecOpts{Expect: dagger.ReturnTypeAny})
	status, err = container.ExitCode(p.t.Context())
	must(p.t, err)
	printed, err = container.Stdout(p.t.Context())
	must(p.t, err)
	kept = p.t.TempDir()
	_, err = container.Directory("/src/kept").Export(p.t.Context(), kept)
	must(p.t, err)
	return status, printed, kept
}

// handGrid runs shell code by hand for each cell id, and tells pass, fail and crash apart as a person would.
func (p *project) handGrid(tag, packages string, scripts map[string]string) map[string]string {
	p.t.Helper()
	var all strings.Builder
	for id, script := range scripts {
		all.WriteString("cp -r /src /tmp/cell; if (cd /tmp/cell; " + script + ") >/tmp/log 2>&1; then echo " + id + " pass; " +
			"elif grep -q 'error in backend' /tmp/log; then echo " + id + " crash; else echo " + id + " fail; fi; rm -r /tmp/cell\n")
	}
	_, printed, _ := p.byHand(tag, packages, all.String())
	statuses := map[string]string{}
	for line := range strings.Lines(printed) {
		id, status, _ := strings.Cut(strings.TrimSpace(line), " ")
		statuses[id] = status
	}
	return statuses
}

func (o outcome) statusByID() map[string]string {
	statuses := map[string]string{}
	for _, cell := range o.Cells {
		statuses[cell.ID] = string(cell.Status)
	}
	return statuses
}
