package source

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// omissions name what the copy lacks. None is an error, since many builds do without.
type omissions struct {
	emptySubmodules, sparse, strayLinks, buildOutput, credentials []string
	// gitSeesRoot says that keep-git could not make git treat a subfolder as the whole checkout.
	gitSeesRoot bool
}

const howToKeep = "`git add` it, or list it under `ignore` as \"!NAME\""

// noteOn fills a format with the first few names. Without names there is no note.
func noteOn(names []string, format string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(format, words.Line(words.List(names, 3)))}
}

func (l *Listing) notes() []string {
	return noteOn(l.credentials, "an untracked file that may hold credentials was left out of the source (%s): "+
		"pass its values with `secrets` or `env`; to copy it anyway, list it under `ignore` as \"!NAME\"")
}

// failureNotes must be called after the files are copied, which is when LFS pointers are found.
func (l *Listing) failureNotes() []string {
	var pointers []string
	for _, e := range l.entries {
		if e.LFSPointer && !e.inGitFolder {
			pointers = append(pointers, e.name)
		}
	}
	notes := slices.Concat(
		noteOn(l.emptySubmodules, "a submodule is not initialised (%s): if the build needs it, run `git submodule update --init --recursive`"),
		noteOn(pointers, "a Git LFS pointer stands in place of a file (%s): if the build needs it, run `git lfs pull`"),
		noteOn(l.sparse, "the sparse checkout leaves out %s: if the build needs more, run `git sparse-checkout add FOLDER` or `git sparse-checkout disable`"),
		noteOn(l.strayLinks, "a link leads to something that is absent, ignored or outside the repository, and so is not in the source (%s): "+
			"if the build needs it, put it in the repository"),
		noteOn(l.buildOutput, "output of your own build was left out of the source (%s): if the build needs such a file and does not make it, "+howToKeep),
	)
	if l.gitSeesRoot {
		notes = append(notes, "keep-git is used in a subfolder, and git is not installed where gfxmatrix runs, so git in a step "+
			"sees the checkout as changed: run from the repository's root, with `workdir`")
	}
	return notes
}
