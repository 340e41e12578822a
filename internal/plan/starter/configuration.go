package starter

import (
	"fmt"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

const starterMatrix = `# gfxmatrix builds this project for every ROCm release and GPU target below.
# "gfxmatrix plan" shows the cells, and "gfxmatrix run" builds them.
rocm: [` + plan.DefaultROCm + `]
gfx: [` + plan.DefaultGFX + `]
# variant: complete  # adds ROCm's libraries, such as rocBLAS

`

// configuration is a first gfxmatrix.yaml for the project in dir.
func configuration(dir string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project's folder: %w", err)
	}
	defer root.Close()
	return []byte(starterMatrix + recipe.NewReader(tree.New(root.FS())).Starter()), nil
}
