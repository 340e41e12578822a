package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// The rows and the targets of a configuration that names none.
const (
	DefaultROCm = "6.0.0, 6.0.3, 6.2"
	DefaultGFX  = "gfx90a, gfx942, gfx1030, gfx1100"
)

// A ROCm 7 release and an RDNA4 target, which the default matrix lacks. Recent builds break most often on these.
const (
	RecentROCm = "7.2"
	RecentGFX  = "gfx1201"
)

const codeObject = "code-object"

var axisName = regexp.MustCompile(`^[A-Za-z0-9_][\w.-]*$`)

// matrix is what the configuration says about cells, before any flag.
type matrix struct {
	toolchains *toolchains
	rows       []*gridRow
	targets    []string
	// typedTargets are the values of gfx as the user wrote them, on the axis and for cells that include adds.
	typedTargets []config.Text
	axes         []axis
	// workdirs are the folders of a project with several builds.
	workdirs []string
	// keys holds the custom axes and then the keys that only include has, with all their values.
	keys     []axis
	excludes []selector
	includes []addition
	// clashing holds the parts of cell ids, in lower case, that two different values would share.
	clashing map[string]bool
	// at is the line that an error about the whole matrix names.
	at config.Place
}

type axis struct {
	name   string
	values []string
}

func newMatrix(c *config.File, project config.Folder, workdirs []config.Text) (*matrix, error) {
	toolchains, err := newToolchains(c, project)
	if err != nil {
		return nil, err
	}
	m := &matrix{toolchains: toolchains, typedTargets: slices.Clone(c.GFX.Items), at: config.Place{Source: c.Name}}
	rows, targets := c.ROCm.Items, c.GFX.Items
	if !c.ROCm.Given() {
		rows = []config.Row{shortRow(config.Text{Value: DefaultROCm})}
	}
	if !c.GFX.Given() {
		targets = []config.Text{{Value: DefaultGFX}}
	}
	if m.rows, err = toolchains.axis(rows); err != nil {
		return nil, err
	}
	if m.targets, err = targetAxis(targets); err != nil {
		return nil, err
	}
	if err := m.setAxes(c.Axes); err != nil {
		return nil, err
	}
	if err := m.setWorkdirs(workdirs); err != nil {
		return nil, err
	}
	if err := m.checkSize(len(m.rows), len(m.targets), config.LastOf(m.at, c.ROCm.At, c.GFX.At, c.Axes.At)); err != nil {
		return nil, err
	}
	if err := m.setExcludes(c.Exclude); err != nil {
		return nil, err
	}
	if err := m.setIncludes(c.Include); err != nil {
		return nil, err
	}
	m.clashing = clashingParts(m.keys)
	switch {
	case len(m.rows) == 0:
		m.at = c.ROCm.At
	case len(m.targets) == 0:
		m.at = c.GFX.At
	default:
		m.at = config.LastOf(m.at, c.Exclude.At, c.Include.At)
	}
	return m, nil
}

func axisValues(what string, texts []config.Text, canonical func(config.Text) (string, error)) ([]string, error) {
	var values []string
	seen := duplicates{}
	for _, t := range texts {
		value, err := canonical(t)
		if err != nil {
			return nil, err
		}
		if err := seen.add(what, value, t); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// keyValues reads the values of a custom axis. They are plain text, except those of code-object.
func keyValues(key string, texts []config.Text) ([]string, error) {
	if key != codeObject {
		return axisValues(key, texts, func(t config.Text) (string, error) { return t.Value, checkLabel(t) })
	}
	return axisValues(key, config.Split(texts, nil), func(t config.Text) (string, error) {
		version, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(t.Value), "v"))
		if err != nil || version < 1 || version > maxCodeObject {
			return "", t.At.Errorf("%s %q is not a version such as 4, 5 or 6", codeObject, t.Value)
		}
		return strconv.Itoa(version), nil
	})
}

func (m *matrix) setAxes(axes config.Table[config.List[config.Text]]) error {
	for _, e := range axes.Entries {
		key, err := m.addKey(e.Key)
		if err != nil {
			return err
		}
		if key.values, err = keyValues(key.name, e.Value.Items); err != nil {
			return err
		}
		if len(key.values) == 0 {
			return e.Key.At.Errorf("axis %q has no values, so the matrix is empty", key.name)
		}
		m.axes = append(m.axes, axis{key.name, slices.Clone(key.values)})
	}
	return nil
}

// setWorkdirs makes an axis of several folders. One folder makes none, and so stays out of the ids.
func (m *matrix) setWorkdirs(folders []config.Text) error {
	if len(folders) < 2 {
		return nil
	}
	if find(m.keys, WorkdirAxis) != nil {
		return folders[0].At.Errorf("several builds make the axis workdir, but axes has one of that name; rename it, or set workdir to one folder")
	}
	key, err := m.addKey(config.Text{Value: WorkdirAxis, At: folders[0].At})
	if err != nil {
		return err
	}
	if key.values, err = keyValues(WorkdirAxis, folders); err != nil {
		return err
	}
	m.workdirs = slices.Clone(key.values)
	m.axes = append(m.axes, axis{WorkdirAxis, m.workdirs})
	return nil
}

func find(axes []axis, name string) *axis {
	if i := slices.IndexFunc(axes, func(a axis) bool { return a.name == name }); i >= 0 {
		return &axes[i]
	}
	return nil
}

// addKey checks the name of an axis and adds it to keys. The pointer is valid until the next call.
func (m *matrix) addKey(name config.Text) (*axis, error) {
	if err := checkLabel(name); err != nil {
		return nil, err
	}
	variable := AxisVariable(name.Value)
	switch lower := strings.ToLower(name.Value); {
	case !axisName.MatchString(name.Value):
		return nil, name.At.Errorf("%q cannot name an axis; use letters, digits, - and _", name.Value)
	case slices.Contains([]string{"rocm", "gfx", "reason", "cause", "match"}, lower):
		return nil, name.At.Errorf("%q cannot name a custom axis, since %s has a meaning of its own", name.Value, lower)
	case variable == AxisVariable(codeObject) && name.Value != codeObject:
		return nil, name.Unknown("axis", []string{codeObject})
	case len(m.keys) == maxKeys:
		return nil, name.At.Errorf("%q is past the limit of %d custom axes", name.Value, maxKeys)
	}
	for _, key := range m.keys {
		if AxisVariable(key.name) == variable {
			return nil, name.At.Errorf("duplicate axis %q: it and %q would both be %s", name.Value, key.name, variable)
		}
	}
	m.keys = append(m.keys, axis{name: name.Value})
	return &m.keys[len(m.keys)-1], nil
}

// checkSize refuses a matrix with too many cells. It multiplies in floating point to avoid overflow.
func (m *matrix) checkSize(rows, targets int, at config.Place) error {
	size := float64(rows) * float64(targets)
	for _, a := range m.axes {
		size *= float64(len(a.values))
	}
	if size > maxCells {
		return at.Errorf("the matrix has %.15g cells; the limit is 10,000", size)
	}
	return nil
}

// checkLabel limits the length of a name or a value, since every cell stores a copy of it.
func checkLabel(t config.Text) error {
	if len(t.Value) > maxLabel {
		return t.At.Errorf("%.40q... is longer than the limit of %d bytes", t.Value, maxLabel)
	}
	return nil
}

// duplicates finds a value that is given twice, perhaps in another spelling.
type duplicates map[string]config.Text

func (f duplicates) add(what, identity string, t config.Text) error {
	first, ok := f[identity]
	switch {
	case !ok:
		f[identity] = t
		return nil
	case first.Value == t.Value:
		return t.At.Errorf("duplicate %s %q, first at %s", what, t.Value, first.At)
	default:
		return t.At.Errorf("duplicate %s %q: it is the same as %q at %s", what, t.Value, first.Value, first.At)
	}
}

// AxisVariable is the variable in which a step sees a cell's value of an axis.
func AxisVariable(axis string) string {
	return "MATRIX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(axis))
}
