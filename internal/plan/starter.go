package plan

import (
	"fmt"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/cells"
)

const starterMatrix = `# gfxmatrix builds this project for every ROCm release and GPU target below.
# "gfxmatrix plan" shows the cells, and "gfxmatrix run" builds them.
rocm: [` + cells.DefaultROCm + `]
gfx: [` + cells.DefaultGFX + `]
# variant: complete  # adds ROCm's libraries, such as rocBLAS

`

// Starter is the short starting file for the project in dir (`gfxmatrix init`); it loads cleanly.
func Starter(dir string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project's folder: %w", err)
	}
	defer root.Close()
	return []byte(starterMatrix + recipe.NewReader(tree.New(root.FS())).Starter()), nil
}
