// Package starter writes the files with which a project adopts gfxmatrix. It never changes a file
// that exists.
package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// Request says what to write.
type Request struct {
	// Dir is the project's folder, and Files its source.
	Dir   string
	Files fs.FS
	// GitHub adds a workflow, which calls gfxmatrix's own at the commit, branch or tag Ref.
	GitHub bool
	Ref    string
}

// Write writes what the project lacks, and returns lines that tell the user so.
func Write(r Request) ([]string, error) {
	file, err := config.Find(r.Dir)
	if err != nil {
		return nil, err
	}
	if file != "" && !r.GitHub {
		return nil, fmt.Errorf("%s already exists; `gfxmatrix plan` shows what it builds", file)
	}
	var w workflow
	if r.GitHub {
		if w, err = placeWorkflow(r.Dir); err != nil {
			return nil, err
		}
	}
	var told []string
	isNew := file == ""
	if isNew {
		file = filepath.Join(r.Dir, config.DefaultName)
		if err := writeTo(file, os.O_CREATE|os.O_EXCL, configuration(r.Files)); err != nil {
			return nil, err
		}
		told = append(told, "Wrote "+file+". See the cells with `gfxmatrix plan`, and build them with `gfxmatrix run`.")
	}
	if !r.GitHub {
		return told, nil
	}

	quick, err := quickTier(r.Dir)
	if err != nil {
		return told, err
	}
	if quick == "" && isNew {
		if err := writeTo(file, os.O_APPEND, "\n"+suggestedTiers); err != nil {
			return told, err
		}
		quick = pullRequestTier
	}
	if err := w.write(r.Ref, quick); err != nil {
		return told, err
	}
	if quick != "" {
		return append(told, fmt.Sprintf("Wrote %s. It builds the tier %s for each change, and every cell at night. "+
			"Require the check `rocm / verdict`.", w.file, quick)), nil
	}
	told = append(told, "Wrote "+w.file+". Require the check `rocm / verdict`.",
		"It builds every cell for each change. To build only a few, add this to "+file+" and take the # from the workflow's tier:", "")
	return append(told, strings.Split(strings.TrimSpace(suggestedTiers), "\n")...), nil
}

func writeTo(name string, flags int, content string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|flags, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
