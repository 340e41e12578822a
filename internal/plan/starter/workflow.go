package starter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/yamltext"
)

// Pushes to the default branch are built too, since their results are the pull requests' baseline.
const workflowText = `name: ROCm

on:
  pull_request:
  push:
    branches: %s
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  rocm:
    uses: gfxmatrix/gfxmatrix/.github/workflows/matrix.yml@%s
    with:
      dir: %s
      # A few cells for each change; with no tier, all of them.
      %stier: ${{ (github.event_name == 'pull_request' || github.event_name == 'push') && '%s' || '' }}
`

// workflow is where a project's workflow goes.
type workflow struct {
	file string
	// repository is the root of the project's repository, and dir the project's folder within it.
	repository, dir string
}

// placeWorkflow looks for the repository's root, the only place where GitHub reads workflows.
// Outside a repository it takes the project for the root.
func placeWorkflow(dir string) (workflow, error) {
	project, err := filepath.Abs(dir)
	if err != nil {
		return workflow{}, err
	}
	w := workflow{repository: dir, dir: "."}
	for at, within := project, "."; at != filepath.Dir(at); at, within = filepath.Dir(at), path.Join(filepath.Base(at), within) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			if at != project {
				w = workflow{repository: at, dir: within}
			}
			break
		}
	}
	if strings.Contains(w.dir, "${{") {
		return w, fmt.Errorf("GitHub would take the ${{ in the folder's name %q for an expression; rename the folder", w.dir)
	}
	w.file = filepath.Join(w.repository, ".github", "workflows", "gfxmatrix.yml")
	if _, err := os.Lstat(w.file); !errors.Is(err, fs.ErrNotExist) {
		return w, cmp.Or(err, fmt.Errorf("%s already exists; remove it to have it written anew", w.file))
	}
	return w, nil
}

// write leaves the tier's line as a comment if there is no tier.
func (w workflow) write(ref, tier string) error {
	comment := ""
	if tier == "" {
		comment, tier = "# ", pullRequestTier
	}
	if err := os.MkdirAll(filepath.Dir(w.file), 0o755); err != nil {
		return err
	}
	return writeTo(w.file, os.O_CREATE|os.O_EXCL, fmt.Sprintf(workflowText, w.defaultBranches(), ref, yamltext.Scalar(w.dir), comment, tier))
}

// defaultBranches is the clone's default branch as a YAML list, or else the usual names for one.
func (w workflow) defaultBranches() string {
	head, _ := os.ReadFile(filepath.Join(w.repository, ".git", "refs", "remotes", "origin", "HEAD")) // Only a clone has it.
	if branch, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/remotes/origin/"); found {
		return yamltext.List([]string{branch})
	}
	return "[main, master]"
}
