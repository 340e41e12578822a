package plan

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/images"
)

const (
	hostRow     = "host"
	defaultROCm = "6.0.0, 6.0.3, 6.2"
)

var (
	releaseNumber = regexp.MustCompile(`^[1-9][0-9]{0,3}(\.(0|[1-9][0-9]{0,3})){1,2}$`)
	imageAddress  = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(:[0-9]+)?(/[\w.-]+)*(:\w[\w.-]*)?(@\w+:[0-9a-f]+)?$`)
	mirrorAddress = regexp.MustCompile(`^https?://[\w.~:/@%+\[\]-]+$`)
)

type row struct {
	Row
	// version is nil for a row that only its name can match.
	version *semver.Version
}

// toolchains makes rows, and gives the same one for every spelling of a name.
type toolchains struct {
	project project
	options images.Options
	env     map[string]string
	byName  map[string]*row
	names   []string
}

func newToolchains(c *config, project project) (*toolchains, error) {
	variant, err := c.Variant.oneOf("variant", variants)
	if err != nil {
		return nil, err
	}
	if err := checkImage(c.Image); err != nil {
		return nil, err
	}
	if strings.Contains(path.Base(c.Image.value), ":") {
		return nil, c.Image.at.errorf("image %q has a tag, but each release has its own; "+
			"drop it, or give the image to a named row in rocm", c.Image.value)
	}
	mirror := strings.TrimRight(c.AptMirror.value, "/")
	if u, err := url.Parse(mirror); mirror != "" && (err != nil || u.Host == "" || !mirrorAddress.MatchString(mirror)) {
		return nil, c.AptMirror.at.errorf("apt-mirror %q is not an address such as https://mirror.example/rocm/apt", mirror)
	}
	env, err := variables("env", c.Env, map[string]string{})
	if err != nil {
		return nil, err
	}
	options := images.Options{Repository: c.Image.value, Complete: variant == "complete", AptMirror: mirror}
	return &toolchains{project: project, options: options, env: env, byName: map[string]*row{}}, nil
}

func checkImage(image text) error {
	if image.value != "" && !imageAddress.MatchString(image.value) {
		return image.at.errorf("image %q is not an address such as ghcr.io/acme/rocm", image.value)
	}
	return nil
}

// identity is X.Y.Z for a release, and the same for a name in any case.
func identity(name string) string {
	if releaseNumber.MatchString(name) && strings.Count(name, ".") == 1 {
		return name + ".0"
	}
	return strings.ToLower(name)
}

func (t *toolchains) has(name string) bool { return t.byName[identity(name)] != nil }

// unknown is the error for what is neither a row nor a release.
func (t *toolchains) unknown(name text) error {
	valid := append([]string{hostRow}, t.names...)
	for _, release := range images.Releases() {
		valid = append(valid, strings.TrimSuffix(release, ".0"), release)
	}
	return name.unknown("ROCm release or row", valid)
}

// axis returns the rows that a list gives.
func (t *toolchains) axis(configs []rowConfig) ([]*row, error) {
	var rows []*row
	seen := firsts{}
	for _, c := range configs {
		names := []text{c.Name}
		if c.short {
			names = split(names, t.has)
		}
		for _, name := range names {
			c.Name = text{strings.TrimSpace(name.value), name.at}
			if name.value == "" {
				c.Name = c.Version
			}
			if err := seen.add("row", identity(c.Name.value), c.Name); err != nil {
				return nil, err
			}
			r, err := t.row(c)
			if err != nil {
				return nil, err
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func shortRow(name text) rowConfig { return rowConfig{Name: name, at: name.at, short: true} }

// row defines a row, unless its name is that of an earlier one.
func (t *toolchains) row(c rowConfig) (*row, error) {
	name := c.Name.value
	if r := t.byName[identity(name)]; r != nil {
		return r, nil
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	r := &row{Row: Row{Name: name, Version: c.Version.value}}
	var err error
	if r.Env, err = variables("env", c.Env, t.env); err != nil {
		return nil, err
	}
	switch {
	case c.Image.value != "":
		r.Image, err = c.Image.value, checkImage(c.Image)
	case c.Dockerfile.value != "":
		err = t.setDockerfile(r, c)
	case c.Path.value != "":
		r.Installed, r.Path = true, path.Clean(c.Path.value)
	case identity(name) == hostRow:
		r.Installed = true
	default:
		err = t.setRelease(r, c)
	}
	if err != nil {
		return nil, err
	}
	if !r.Installed {
		r.AptMirror = t.options.AptMirror
	}
	if r.Version != "" {
		r.version = semver.MustParse(r.Version)
	}
	t.byName[identity(name)], t.names = r, append(t.names, name)
	return r, nil
}

func (c rowConfig) check() error {
	sources := 0
	for _, source := range []text{c.Image, c.Dockerfile, c.Path} {
		if source.value != "" {
			sources++
		}
	}
	switch name := c.Name.value; {
	case name == "":
		return c.at.errorf("the row has no name")
	case strings.ContainsFunc(name, unicode.IsControl):
		return c.Name.at.errorf("the row's name %q holds a control character", name)
	case sources > 1:
		return c.at.errorf("row %q takes only one of image, dockerfile and path", name)
	case c.Dockerfile.value == "" && (c.Context.value != "" || len(c.Args.entries) > 0):
		return c.at.errorf("row %q has context or args, but no dockerfile", name)
	case c.Version.value != "" && !releaseNumber.MatchString(c.Version.value):
		return c.Version.at.errorf("version %q is not a release such as 6.2 or 6.2.4", c.Version.value)
	case strings.HasPrefix(c.Path.value, "~"), strings.HasPrefix(c.Path.value, "$"):
		return c.Path.at.errorf("path %q is not expanded; write it out", c.Path.value)
	}
	return checkLabel(c.Name)
}

func (t *toolchains) setDockerfile(r *row, c rowConfig) (err error) {
	if r.Dockerfile, err = t.project.file("dockerfile", c.Dockerfile); err != nil {
		return err
	}
	if r.Context, err = t.project.folder("context", c.Context); err != nil {
		return err
	}
	r.Args, err = variables("args", c.Args, nil)
	return err
}

func (t *toolchains) setRelease(r *row, c rowConfig) error {
	release := cmp.Or(c.Version.value, r.Name)
	switch isRelease := releaseNumber.MatchString(release); {
	case !isRelease && c.short:
		return t.unknown(c.Name)
	case !isRelease:
		return c.at.errorf("row %q needs an image, a dockerfile, a path or a release's version", r.Name)
	case releaseNumber.MatchString(r.Name) && identity(r.Name) != identity(release):
		return c.Version.at.errorf("row %q is a release, so its version cannot be %s", r.Name, release)
	}
	r.Release, r.Version = true, identity(release)
	recipe, err := images.For(r.Version, t.options)
	r.Image, r.Apt = recipe.Image, recipe.Apt
	return err
}
