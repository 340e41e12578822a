package source

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// newRules compiles patterns that have the syntax of .gitignore.
func newRules(patterns ...string) *gitignore.Matcher {
	rules := gitignore.New("")
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "#") {
			pattern = `\` + pattern // It is a name here, not a comment.
		}
		rules.AddPatterns([]byte(pattern), "")
	}
	return rules
}

// ignoreFiles loads the ignore files that apply to dir, from its repository's root down to dir itself.
// The rules take paths from that root, and prefix is the path of dir.
func ignoreFiles(dir string, standalone bool) (rules *gitignore.Matcher, prefix string) {
	rules = gitignore.New("")
	root, prefix := Repository(dir)
	if root == "" || standalone {
		root, prefix = dir, ""
	} else {
		rules.AddFromFile(filepath.Join(commonFolder(gitFolder(root)), "info", "exclude"), "")
	}
	rules.AddFromFile(filepath.Join(root, ".gitignore"), "")
	folder := ""
	for name := range strings.FieldsFuncSeq(prefix, func(r rune) bool { return r == '/' }) {
		folder = path.Join(folder, name)
		rules.AddFromFile(filepath.Join(root, folder, ".gitignore"), folder)
	}
	return rules, prefix
}
