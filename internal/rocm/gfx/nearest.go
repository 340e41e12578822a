package gfx

import "github.com/gfxmatrix/gfxmatrix/internal/ui/typo"

// Nearest is the name in the table that is most like this one.
func Nearest(name string) string { return typo.Nearest(name, names) }
