package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	deviceCodeOption  = "-fcuda-include-gpubinary"
	deviceCodeSection = ".hip_fatbin"

	placeholderUnit = "gfxmatrix"
	placeholderCode = "\x00the device code goes here\x00"
)

// hostHalf is clang's host job for a HIP source. Only two things in it differ between targets: the
// device code that it embeds, and the unit's id in the names of a few symbols. So it is compiled
// around placeholders, which each cell then replaces in its copy of the object.
type hostHalf struct {
	compile *compile
	// made is nil while another cell compiles it.
	made                     *result
	deviceCode, unit, output string
}

// beginHostHalf returns nil for any other job. It compiles the half unless another cell is doing so.
func (c *command) beginHostHalf(job process) (*hostHalf, error) {
	h := &hostHalf{deviceCode: valueOf(job.args, deviceCodeOption), output: valueOf(job.args, "-o")}
	// Sanitizers and the larger code models treat the device code by its size.
	if h.deviceCode == "" || !slices.Contains(job.args, "-emit-obj") || valueOf(job.args, "-x") != "hip" ||
		anyHasPrefix(job.args, "-fgpu-rdc", "-fsanitize", "-mcmodel", "-fembed-", "-split-dwarf", "-coverage-", "-fprofile-arcs") {
		return nil, nil
	}
	folder, err := os.MkdirTemp(c.temporary, "host")
	if err != nil {
		return nil, err
	}
	code, object := filepath.Join(folder, "code"), filepath.Join(folder, "object")
	if err := os.WriteFile(code, []byte(placeholderCode), 0o600); err != nil {
		return nil, err
	}
	job.args = slices.Clone(job.args)
	for i, arg := range job.args {
		switch unit, isUnit := strings.CutPrefix(arg, unitOption); {
		case isUnit:
			h.unit, job.args[i] = unit, unitOption+placeholderUnit
		case arg == deviceCodeOption:
			job.args[i+1] = code
		case arg == "-o":
			job.args[i+1] = object
		}
	}
	if h.compile = c.newCompile(job, object); h.compile == nil {
		return h.withoutCache(c, job, object)
	}
	if h.made, err = h.compile.obtain(false); errors.Is(err, errBusy) {
		err = nil
	}
	return h, err
}

// withoutCache compiles a half that no other cell can use. The placeholders then serve only to keep the
// device code out of the IR, where it is slow to print.
func (h *hostHalf) withoutCache(c *command, job process, object string) (_ *hostHalf, err error) {
	if c.Analyzer == "" || recordsCommand(job.args) {
		return nil, nil
	}
	if h.made, _, err = c.execute(job, false, false); err != nil {
		return nil, err
	}
	paths := []string{object}
	if dependencies := valueOf(job.args, "-dependency-file"); dependencies != "" {
		paths = append(paths, dependencies)
	}
	h.made.files, err = readFiles(paths)
	return h, err
}

// finish is called once the device code is there. It returns nil if the job has to run as it is.
func (h *hostHalf) finish() (made *result, err error) {
	if made = h.made; made == nil {
		if made, err = h.compile.obtain(true); err != nil {
			return nil, err
		}
	}
	code, err := os.ReadFile(h.deviceCode)
	if err != nil || len(made.files) == 0 {
		return nil, err
	}
	object, ok := fillPlaceholders(made.files[0].data, code, h.unit)
	if !ok {
		return nil, nil
	}
	// The dependency file is written again too, since some clangs let the device's job write it first.
	made.files[0], made.fresh = file{h.output, object}, false
	return made, nil
}

// fillPlaceholders gives the object that clang would have made from this device code and unit id.
func fillPlaceholders(placeholder, code []byte, unit string) ([]byte, bool) {
	object, ok := readObject(placeholder)
	if !ok {
		return nil, false
	}
	old, holders := shortHash(placeholderUnit), 0
	for i := range object.sections {
		section := &object.sections[i]
		if i != object.names && bytes.Contains(section.data, []byte(old)) {
			return nil, false
		}
		// Older clangs end the code with a zero byte.
		if rest, ok := bytes.CutPrefix(section.data, []byte(placeholderCode)); ok && section.name == deviceCodeSection && len(rest) <= 1 {
			section.data = slices.Concat(code, rest)
			object.resizeSymbols(i, len(placeholderCode)+len(rest), len(section.data))
			holders++
		}
	}
	object.rename(func(name string) string {
		if rest, isUnits := strings.CutPrefix(name, "__hip_cuid_"); isUnits && rest != old {
			ok = false
		}
		return strings.ReplaceAll(name, old, shortHash(unit))
	})
	// An object without kernels or device variables embeds nothing.
	if !ok || holders != bytes.Count(placeholder, []byte(placeholderCode)) {
		return nil, false
	}
	return object.bytes(), true
}
