package source

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// gaps are what a checkout lacks. None is an error, since many builds do without.
type gaps struct {
	emptySubmodules, sparse, strayLinks []string
	// gitSeesRoot says that keep-git could not show git a subfolder as the whole checkout.
	gitSeesRoot bool
}

// notes needs the files to have been read.
func (t *tree) notes() []string {
	var pointers []string
	for _, e := range t.entries {
		if e.LFSPointer && !e.ofGit {
			pointers = append(pointers, e.name)
		}
	}
	var notes []string
	note := func(format string, names []string) {
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf(format, words.Line(words.List(names, 3))))
		}
	}
	note("a submodule is not initialised (%s): if the build needs it, run `git submodule update --init --recursive`", t.emptySubmodules)
	note("a Git LFS pointer stands in place of a file (%s): if the build needs it, run `git lfs pull`", pointers)
	note("the sparse checkout leaves out %s: if the build needs more, run `git sparse-checkout add FOLDER` or `git sparse-checkout disable`", t.sparse)
	note("a link leads to something that is absent, ignored or outside the repository, and so is not in the source (%s): "+
		"if the build needs it, put it in the repository", t.strayLinks)
	if t.gitSeesRoot {
		notes = append(notes, "keep-git is used in a subfolder, and without git where gfxmatrix runs, so to a step's git the checkout "+
			"looks changed: run from the repository's root, with `workdir`")
	}
	return notes
}
