package source

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// copiedSettings are the keys of .git/config that git needs to read a checkout, or that version scripts
// ask for. It is an allow list because credentials hide in many keys, such as http.extraheader,
// credential.helper and url.*.insteadOf.
var copiedSettings = map[string][]string{
	"core": {
		"repositoryformatversion", "filemode", "ignorecase", "precomposeunicode", "symlinks", "autocrlf", "eol", "abbrev",
		"sparsecheckout", "sparsecheckoutcone",
	},
	"extensions": {"objectformat", "compatobjectformat", "refstorage", "partialclone", "worktreeconfig"},
	"index":      {"sparse", "version"},
	"remote":     {"url", "fetch", "promisor", "partialclonefilter"},
	"branch":     {"remote", "merge"},
	"submodule":  {"url", "active"},
	"user":       {"name", "email"},
}

// withoutCredentials returns the part of a .git/config that a build may see.
func withoutCredentials(content []byte) ([]byte, error) {
	original, copied := config.New(), config.New()
	// After a syntax error, original has the settings above it. Those that git needs come first.
	_ = config.NewDecoder(text.Decode(bytes.NewReader(content))).Decode(original)
	for _, section := range original.Sections {
		add := func(subsection string, options config.Options) {
			for _, option := range options {
				if !slices.Contains(copiedSettings[strings.ToLower(section.Name)], strings.ToLower(option.Key)) {
					continue
				}
				copied.AddOption(section.Name, withoutLogin(subsection), option.Key, withoutLogin(option.Value))
			}
		}
		add(config.NoSubsection, section.Options)
		for _, subsection := range section.Subsections {
			add(subsection.Name, subsection.Options)
		}
	}
	var encoded bytes.Buffer
	err := config.NewEncoder(&encoded).Encode(copied)
	return encoded.Bytes(), err
}

// loginAndQuery finds the parts of a URL that can hold a password or a token. The user git, as in
// ssh://git@host, is neither.
var loginAndQuery = regexp.MustCompile(`://(?:(git@)|.*@)?([^?@]*)(?:\?.*)?$`)

func withoutLogin(value string) string { return loginAndQuery.ReplaceAllString(value, "://$1$2") }
