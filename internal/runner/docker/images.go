package docker

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Image is an image in a runtime's local store.
type Image struct {
	Runtime Runtime
	// ID is of the form sha256:HEX.
	ID           string
	Architecture string
	// Unpublished reports that the image was neither pulled from a registry nor pushed to one. Some
	// stores do not record that, and then it is false.
	Unpublished bool
}

// FindImage looks for an image in Docker and then in Podman. A runtime that does not work has no images.
func FindImage(ctx context.Context, name string) (Image, bool) {
	for _, program := range programs {
		r := Runtime{program}
		var found []struct {
			ID, Architecture string
			RepoDigests      []string
		}
		printed, err := r.Query(ctx, "image", "inspect", name)
		if err != nil || json.Unmarshal([]byte(printed), &found) != nil || len(found) == 0 {
			continue
		}
		// Podman leaves out the id's prefix, and files the images that it builds under localhost/.
		published := slices.ContainsFunc(found[0].RepoDigests, func(digest string) bool { return !strings.HasPrefix(digest, "localhost/") })
		return Image{r, "sha256:" + strings.TrimPrefix(found[0].ID, "sha256:"), found[0].Architecture, !published}, true
	}
	return Image{}, false
}

// Save writes the image to an archive.
func (i Image) Save(ctx context.Context, archive string) error {
	_, err := i.Runtime.Output(ctx, "save", "--output", archive, i.ID)
	return err
}

// Docker prints "Loaded image ID: sha256:...", and Podman "Loaded image: sha256:...".
var loadedImage = regexp.MustCompile(`(?m)^Loaded image[^:]*: (\S+)`)

// Load reads an image from an archive, and returns its name.
func (r Runtime) Load(ctx context.Context, archive string) (string, error) {
	printed, err := r.Output(ctx, "load", "--input", archive)
	if err != nil {
		return "", err
	}
	found := loadedImage.FindStringSubmatch(printed)
	if found == nil {
		return "", fmt.Errorf("%s load named no image: %.200q", r.Program, printed)
	}
	return found[1], nil
}

// Remove deletes an image, unless a container uses it.
func (r Runtime) Remove(image string) error { return r.CleanUp("rmi", image) }
