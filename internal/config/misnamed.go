package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// settingsFile matches the name of a file of settings, and gives the part before the extension.
var settingsFile = regexp.MustCompile(`^\.?([\w -]+)\.(ya?ml|toml|json)(\.txt|\.ya?ml)?$`)

// misnamed returns a note for each file that was probably meant as the configuration, such as
// .gfxmatrix.yaml. Without it, the user would get the default matrix and not know why.
func misnamed(dir string) []string {
	var notes []string
	for _, folder := range []string{".", ".github", ".config"} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // Most projects lack some of these.
		for _, e := range entries {
			m := settingsFile.FindStringSubmatch(strings.ToLower(e.Name()))
			if m != nil && strings.HasPrefix(m[1], "g") && typo.Suggestion(m[1], []string{"gfxmatrix"}) != "" {
				notes = append(notes, fmt.Sprintf("%s is not read, so the defaults apply; save it as %s in the project's folder, or give it with --config",
					words.Line(path.Join(folder, e.Name())), DefaultName))
			}
		}
	}
	return notes
}
