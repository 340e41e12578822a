// Package images maps a ROCm release to an image, or to a recipe that installs it. It runs nothing.
package images

// Apt says how to install a release from a signed apt repository.
type Apt struct {
	// Repository and Suite make up the source line.
	Repository, Suite string
	// Keys are the places where the signing key may be, in the order to try them.
	Keys     []string
	Packages []string
}
