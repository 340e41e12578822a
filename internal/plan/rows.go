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
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
)

const (
	hostRow = "host"
	// latest stands for the newest release that images knows.
	latest = "latest"
)

var (
	releaseNumber = regexp.MustCompile(`^[1-9][0-9]{0,3}(\.(0|[1-9][0-9]{0,3})){1,2}$`)
	imageAddress  = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(:[0-9]+)?(/[\w.-]+)*(:\w[\w.-]*)?(@\w+:[0-9a-f]+)?$`)
	mirrorAddress = regexp.MustCompile(`^https?://[\w.~:/@%+\[\]-]+$`)
)

// gridRow is a Row while the matrix is being expanded.
type gridRow struct {
	Row
	cmakeArgs config.Arguments
	// version is nil for a row that declares none. Only its name can match such a row.
	version *semver.Version
}

// toolchains makes rows. Every spelling of a name, such as 6.2 and 6.2.0, gives the same row.
type toolchains struct {
	project config.Folder
	options images.Options
	env     map[string]string
	byName  map[string]*gridRow
	names   []string
}

func newToolchains(c *config.File, project config.Folder) (*toolchains, error) {
	variant, err := c.Variant.OneOf("variant", config.Variants)
	if err != nil {
		return nil, err
	}
	if err := checkImage(c.Image); err != nil {
		return nil, err
	}
	if strings.Contains(path.Base(c.Image.Value), ":") {
		return nil, c.Image.At.Errorf("image %q has a tag, but each release has its own; "+
			"drop it, or give the image to a named row in rocm", c.Image.Value)
	}
	mirror := strings.TrimRight(c.AptMirror.Value, "/")
	if u, err := url.Parse(mirror); mirror != "" && (err != nil || u.Host == "" || !mirrorAddress.MatchString(mirror)) {
		// The address is not repeated, since it may hold a password.
		return nil, c.AptMirror.At.Errorf("apt-mirror is not an address such as https://mirror.example/rocm/apt")
	}
	env, err := config.Variables("env", c.Env, map[string]string{})
	if err != nil {
		return nil, err
	}
	options := images.Options{Repository: c.Image.Value, Complete: variant == "complete", AptMirror: mirror}
	return &toolchains{project: project, options: options, env: env, byName: map[string]*gridRow{}}, nil
}

func checkImage(image config.Text) error {
	if image.Value != "" && !imageAddress.MatchString(image.Value) {
		return image.At.Errorf("image %q is not an address such as ghcr.io/acme/rocm", image.Value)
	}
	return nil
}

// identity normalises a row's name: X.Y.Z for a release, and lower case for any other.
func identity(name string) string {
	if releaseNumber.MatchString(name) && strings.Count(name, ".") == 1 {
		return name + ".0"
	}
	return strings.ToLower(name)
}

func (t *toolchains) has(name string) bool { return t.byName[identity(name)] != nil }

// resolve turns latest into its release, unless a row has that name.
func (t *toolchains) resolve(name string) string {
	if identity(name) != latest || t.has(name) {
		return name
	}
	releases := images.Releases()
	return releases[len(releases)-1]
}

// unknown is the error for what is neither a row nor a release.
func (t *toolchains) unknown(name config.Text) error {
	valid := append([]string{hostRow, latest}, t.names...)
	for _, release := range images.Releases() {
		valid = append(valid, strings.TrimSuffix(release, ".0"), release)
	}
	return name.At.Errorf("unknown ROCm release or row %.200q%s", name.Value,
		cmp.Or(typo.Suggestion(name.Value, valid), "; write a release such as 6.4, latest, host or the name of a row"))
}

// axis returns the rows that a list gives.
func (t *toolchains) axis(configs []config.Row) ([]*gridRow, error) {
	var rows []*gridRow
	seen, listed := duplicates{}, map[*gridRow]bool{}
	for _, c := range configs {
		names, inRange := []config.Text{c.Name}, map[string]bool{}
		if c.Short {
			var err error
			if names, inRange, err = t.splitNames(c.Name); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			c.Name = config.Text{Value: strings.TrimSpace(name.Value), At: name.At}
			if name.Value == "" {
				c.Name = c.Version
			}
			if !inRange[name.Value] {
				if err := seen.add("row", identity(c.Name.Value), c.Name); err != nil {
					return nil, err
				}
			}
			r, err := t.row(c)
			if err != nil {
				return nil, err
			}
			// latest or a range may give a release that is also listed by its number.
			if !listed[r] {
				listed[r], rows = true, append(rows, r)
			}
		}
	}
	return rows, nil
}

func shortRow(name config.Text) config.Row { return config.Row{Name: name, At: name.At, Short: true} }

// row returns the row with that name, and defines it on first use.
func (t *toolchains) row(c config.Row) (*gridRow, error) {
	if c.Image.Value+c.Dockerfile.Value+c.Path.Value == "" {
		if c.Version.Value = t.resolve(c.Version.Value); c.Version.Value == "" {
			c.Name.Value = t.resolve(c.Name.Value)
		}
	}
	name := c.Name.Value
	if r := t.byName[identity(name)]; r != nil {
		return r, nil
	}
	if err := checkRow(c); err != nil {
		return nil, err
	}
	r := &gridRow{Row: Row{Name: name, Version: c.Version.Value}, cmakeArgs: c.CMakeArgs}
	var err error
	if r.Env, err = config.Variables("env", c.Env, t.env); err != nil {
		return nil, err
	}
	switch {
	case c.Image.Value != "":
		r.Image, err = c.Image.Value, checkImage(c.Image)
	case c.Dockerfile.Value != "":
		err = t.setDockerfile(r, c)
	case c.Path.Value != "":
		r.Installed, r.Path = true, path.Clean(c.Path.Value)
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

func checkRow(c config.Row) error {
	sources := 0
	for _, source := range []config.Text{c.Image, c.Dockerfile, c.Path} {
		if source.Value != "" {
			sources++
		}
	}
	switch name := c.Name.Value; {
	case name == "":
		return c.At.Errorf("the row has no name")
	case strings.ContainsFunc(name, unicode.IsControl):
		return c.Name.At.Errorf("the row's name %q holds a control character", name)
	case sources > 1:
		return c.At.Errorf("row %q takes only one of image, dockerfile and path", name)
	case c.Dockerfile.Value == "" && (c.Context.Value != "" || len(c.Args.Entries) > 0):
		return c.At.Errorf("row %q has context or args, but no dockerfile", name)
	case c.Version.Value != "" && !releaseNumber.MatchString(c.Version.Value):
		return c.Version.At.Errorf("version %q is not a release such as 6.2 or 6.2.4", c.Version.Value)
	case strings.HasPrefix(c.Path.Value, "~"), strings.HasPrefix(c.Path.Value, "$"):
		return c.Path.At.Errorf("path %q is not expanded; write it out", c.Path.Value)
	}
	return checkLabel(c.Name)
}

func (t *toolchains) setDockerfile(r *gridRow, c config.Row) (err error) {
	if r.Dockerfile, err = t.project.File("dockerfile", c.Dockerfile); err != nil {
		return err
	}
	if r.Context, err = t.project.Subfolder("context", c.Context); err != nil {
		return err
	}
	r.Args, err = config.Variables("args", c.Args, nil)
	return err
}

func (t *toolchains) setRelease(r *gridRow, c config.Row) error {
	release := cmp.Or(c.Version.Value, r.Name)
	switch isRelease := releaseNumber.MatchString(release); {
	case !isRelease && c.Short:
		return t.unknown(c.Name)
	case !isRelease:
		return c.At.Errorf("row %q needs an image, a dockerfile, a path or a release's version", r.Name)
	case releaseNumber.MatchString(r.Name) && identity(r.Name) != identity(release):
		return c.Version.At.Errorf("row %q is a release, so its version cannot be %s", r.Name, release)
	}
	r.Release, r.Version = true, identity(release)
	recipe, err := images.For(r.Version, t.options)
	r.Image, r.Apt = recipe.Image, recipe.Apt
	return err
}
