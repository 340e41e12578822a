package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gfxmatrix/gfxmatrix/ci/internal/dagger"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/project/source"
)

var (
	patternCharacter = regexp.MustCompile(`[*?\[\]\\!]`)
	certificateName  = regexp.MustCompile(`[\w./-]+\.(pem|crt|cer)\b`)
	configNames      = []string{"gfxmatrix.yaml", "gfxmatrix.yml"}
)

// fetchWorkspace copies as little of the caller's folder as gives the same source as the CLI finds.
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
		if len(names) == 0 {
			return nil
		}
		var filter dagger.WorkspaceDirectoryOpts
		for _, name := range names {
			filter.Include = append(filter.Include, patternCharacter.ReplaceAllString(name, `\$0`))
		}
		return fetch(".", r.Dir, filter)
	}

	notIgnored := dagger.WorkspaceDirectoryOpts{Gitignore: true, Exclude: []string{".git", "**/" + output.DefaultFolder}}
	if err := fetch(".", r.Dir, notIgnored); err != nil {
		return err
	}
	// Outside a repository, and in a worktree, there is no such folder, and .gitignore alone decides.
	_ = fetch("/.git", gitFolder, dagger.WorkspaceDirectoryOpts{Include: []string{"index", "info/exclude", "modules/**/index"}})
	// Dagger's filter drops tracked files that match a pattern.
	missing, err := source.Missing(r.Dir)
	if err != nil {
		return err
	}
	if err := fetchNamed(append(missing, configNames...)); err != nil {
		return err
	}
	if err := fetchNamed(certificatesNamed(r.Project)); err != nil {
		return err
	}
	if p, _ := r.Plan(); p != nil && p.KeepGit { // The run reports a mistake in the plan.
		return fetch("/", projectFolder, dagger.WorkspaceDirectoryOpts{Include: []string{".git"}})
	}
	return nil
}

// certificatesNamed finds the files of ca-certs, which git often ignores. The plan cannot be asked,
// since it needs them.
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
