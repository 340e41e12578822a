package matrix

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

// rowVariables are what setup and every cell of the row see.
func (r *run) rowVariables(row *row) map[string]string {
	env := map[string]string{}
	maps.Copy(env, row.Env)
	env["ROCM_VERSION"] = row.info.Version
	if r.plan.Timeout > 0 {
		env["GFXMATRIX_TIMEOUT"] = strconv.FormatFloat(r.plan.Timeout.Seconds(), 'f', -1, 64)
	}
	return env
}

// buildVariables tell a build its targets in each of the ways that ROCm projects read them, and tell
// cell.sh what to run.
func (r *run) buildVariables(b build) map[string]string {
	var targets, flags []string
	var waves []int
	for _, cell := range b.cells {
		targets = append(targets, cell.GFX)
		flags = append(flags, "--offload-arch="+cell.GFX)
		waves = append(waves, targetOf(cell).WavefrontSize())
	}
	env := map[string]string{
		"GFX":               strings.Join(targets, ","),
		"HCC_AMDGPU_TARGET": strings.Join(targets, ","),
		"GPU_TARGETS":       strings.Join(targets, ";"),
		"AMDGPU_TARGETS":    strings.Join(targets, ";"),
		"PYTORCH_ROCM_ARCH": strings.Join(targets, ";"),
	}
	maps.Copy(env, r.rowVariables(b.row))
	if slices.Min(waves) == slices.Max(waves) {
		env["WAVEFRONT_SIZE"] = strconv.Itoa(waves[0])
	}
	for axis, value := range b.cells[0].Axes {
		env[plan.AxisVariable(axis)] = value
	}
	if flag := codeObjectFlag(b.cells[0]); flag != "" {
		flags = append(flags, flag)
		env["GFXMATRIX_HIPCC_FLAGS"] = flag
	}
	env["GFXMATRIX_HIPFLAGS"] = strings.Join(flags, " ")
	env["GFXMATRIX_CELL_KEY"] = digest(fmt.Sprintf("%q", env))
	env["GFXMATRIX_ROW_KEY"] = b.row.fingerprint
	if b.row.compilerCache {
		env["GFXMATRIX_CACHE"] = digest(r.layout() + b.row.headers)
	}
	if r.plan.Test+r.plan.GPUTest != "" {
		env["GFXMATRIX_HAS_TESTS"] = "yes"
	}
	env["GFXMATRIX_WORKDIR"] = r.plan.Workdir
	env["GFXMATRIX_BUILD"] = r.plan.Build
	env["GFXMATRIX_TEST"] = r.plan.Test
	env["GFXMATRIX_ARTIFACTS"] = strings.Join(r.plan.Artifacts, "\n")
	return env
}

func codeObjectFlag(cell plan.Cell) string {
	if version, set := cell.Axes[codeObjectAxis]; set {
		return "-mcode-object-version=" + version
	}
	return ""
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
