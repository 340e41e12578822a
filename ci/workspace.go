package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/ci/internal/dagger"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

var (
	patternCharacter = regexp.MustCompile(`[*?\[\]\\!]`)
	certificateName  = regexp.MustCompile(`[\w./-]+\.(pem|crt|cer)\b`)
	configNames      = []string{"gfxmatrix.yaml", "gfxmatrix.yml"}
	notIgnored       = dagger.WorkspaceDirectoryOpts{Gitignore: true, Exclude: []string{".git", "**/" + output.DefaultFolder}}
	// gitMetadata are the files in .git that list the tracked files and name the commit.
	gitMetadata = []string{"index", "info/exclude", "modules/**/index", "HEAD", "packed-refs", "refs/heads"}
)

// fetchWorkspace copies the caller's project into the module's container. It copies only what is needed to
// get the same source as the command would.
func fetchWorkspace(ctx context.Context, workspace *dagger.Workspace, r *app.Request) error {
	prefix, err := workspace.Path(ctx)
	if err != nil {
		return err
	}
	if prefix != "." {
		r.Copied.Prefix = prefix
	}
	r.Dir = filepath.Join(projectFolder, prefix)
	gitFolder := filepath.Join(projectFolder, ".git")
	fetch := func(from, to string, filter dagger.WorkspaceDirectoryOpts) error {
		_, err := workspace.Directory(from, filter).Export(ctx, to)
		return err
	}
	fetchNamed := func(names []string) error {
		return fetchOnly(ctx, workspace, ".", r.Dir, names, dagger.WorkspaceDirectoryOpts{})
	}

	if err := fetch(".", r.Dir, notIgnored); err != nil {
		return err
	}
	// This fails outside a repository and in a worktree. Then .gitignore alone selects the files.
	_ = fetch("/.git", gitFolder, dagger.WorkspaceDirectoryOpts{Include: gitMetadata})
	// Dagger's filter also drops tracked files that match .gitignore, so those are fetched by name.
	missing, err := source.Missing(r.Dir)
	if err != nil {
		return err
	}
	if err := fetchNamed(append(missing, configNames...)); err != nil {
		return err
	}
	if err := fetchLinkTargets(ctx, workspace, prefix); err != nil {
		return err
	}
	if err := fetchNamed(certificatesNamed(r.Project)); err != nil {
		return err
	}
	if config, _ := plan.ReadConfig(r.Dir, r.Config); config != nil && config.KeepGit { // The run reports a mistake in it.
		return fetch("/", projectFolder, dagger.WorkspaceDirectoryOpts{Include: []string{".git"}})
	}
	return nil
}

// fetchOnly copies the named files and folders.
func fetchOnly(ctx context.Context, workspace *dagger.Workspace, from, to string, names []string, filter dagger.WorkspaceDirectoryOpts) error {
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		filter.Include = append(filter.Include, patternCharacter.ReplaceAllString(name, `\$0`))
	}
	_, err := workspace.Directory(from, filter).Export(ctx, to)
	return err
}

// fetchLinkTargets copies the targets of the project's symbolic links that are elsewhere in the
// repository. It repeats that for the links in what it copied.
func fetchLinkTargets(ctx context.Context, workspace *dagger.Workspace, prefix string) error {
	fetched := []string{prefix}
	isFetched := func(name string) bool {
		return slices.ContainsFunc(fetched, func(folder string) bool { return folder == "." || strings.HasPrefix(name+"/", folder+"/") })
	}
	for !isFetched(".") {
		targets, err := source.LinkTargets(projectFolder)
		if targets = slices.DeleteFunc(targets, isFetched); err != nil || len(targets) == 0 {
			return err
		}
		if err := fetchOnly(ctx, workspace, "/", projectFolder, targets, notIgnored); err != nil {
			return err
		}
		fetched = append(fetched, targets...)
		missing, err := source.Missing(projectFolder)
		if err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return !isFetched(name) })
		if err := fetchOnly(ctx, workspace, "/", projectFolder, missing, dagger.WorkspaceDirectoryOpts{}); err != nil {
			return err
		}
	}
	return nil
}

// certificatesNamed finds the certificate files that the configuration mentions, since git often ignores
// them. It searches the text because planning fails until those files exist.
func certificatesNamed(project app.Project) []string {
	var names []string
	for _, file := range []string{project.Config, filepath.Join(project.Dir, configNames[0]), filepath.Join(project.Dir, configNames[1])} {
		config, _ := os.ReadFile(file) // At most one of them is needed.
		for _, name := range certificateName.FindAllString(string(config), -1) {
			if filepath.IsLocal(name) {
				names = append(names, filepath.Clean(name))
			}
		}
	}
	return names
}
