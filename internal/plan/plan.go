// Package plan turns gfxmatrix.yaml and a selection into rows, cells and their builds. It runs none of
// the project's code.
package plan

import (
	"slices"
	"time"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Selection narrows or replaces what the configuration asks for. The zero value selects all of it.
type Selection struct {
	// ROCm and GFX replace that axis. An element may hold several values, as people type lists.
	ROCm, GFX []string
	// Images are addresses of container images. Each gives a row, after those of ROCm.
	Images []string
	// Cells keeps only the cells with these ids.
	Cells []string
	// Shard is "I/N", or empty for the whole plan.
	Shard string
	// Tier keeps only the cells of that entry of tiers. Empty stands for every cell.
	Tier string
}

// Plan is all that a run needs to know. Nothing changes it once it is made, and each stage of a run
// takes only its own part. Paths are relative to the project's folder, with slashes.
type Plan struct {
	Grid
	Recipe
	Policy
	Limits

	// Digest is the same for all shards of one configuration and selection, on every machine.
	Digest string
	// Repository is set where the source must be the whole repository around the project. It is that
	// repository's folder.
	Repository string
	// BuildReasons say what was chosen for a default build and why, a sentence each.
	BuildReasons []string
	// Notes point out what may not do what the user meant, such as a key that no row uses.
	Notes []string
	// FailureNotes are added to each cell that fails, since they may say why.
	FailureNotes []string
}

// Grid says which cells to build.
type Grid struct {
	// Rows holds only those that have a cell.
	Rows  []Row
	Cells []Cell
	// Axes names the axes besides rocm and gfx, in the order of the configuration.
	Axes  []string
	Shard *results.Shard
	// Whole is false when a shard, a tier or --cell left cells out.
	Whole bool
	// NamedTargets are the canonical ids of the targets that the user asked for one by one, and not
	// through a family or by default. It is the same in every shard. It is empty when a tier or --cell
	// left cells out, since those cells might have built the target.
	NamedTargets []string
}

// Recipe says how a row is prepared and a cell is built. With the source, the row and the cell, it
// decides what a build produces.
type Recipe struct {
	CACerts  []string
	Packages []string
	// Tools are the commands that the steps need and an image may lack, such as cmake.
	Tools []string
	// InstallMissing lets a container row get a ROCm library or a build tool when a build asks for it.
	InstallMissing bool
	Setup          string
	SetupFiles     []string

	// Builds has one entry for each folder that is built. BuildOf picks a cell's.
	Builds        []Build
	Secrets       []string
	Ignore        []string
	KeepGit       bool
	Test, GPUTest string
	// DefaultBuild says that gfxmatrix chose the build commands.
	DefaultBuild bool
	// Artifacts are patterns relative to a build's Workdir.
	Artifacts []string
}

// Policy says how a build is judged.
type Policy struct {
	Known  []Known
	Rules  []config.LogRule
	Verify Verify
	Checks results.Severities
	// Budgets are in the order of the configuration.
	Budgets []Budget
	// OldestRuntime is the oldest ROCm release on which the built files must load, or empty.
	OldestRuntime string
}

// Limits bound the time and the resources that a run takes.
type Limits struct {
	// Jobs is 0 where the machine is to decide, and Timeout where there is none.
	Jobs          int
	Timeout       time.Duration
	Attempts      int
	RetryDelay    time.Duration
	CompilerCache bool
	Fuse          bool
	// Investigate is the time for each distinct compiler crash; 0 turns investigating off.
	Investigate time.Duration
}

// Row is one toolchain. It is installed on this machine, built from a Dockerfile, or an image.
type Row struct {
	// Name is as the user typed it.
	Name string
	// Version is X.Y.Z for a release. For another row it is as declared: X.Y, X.Y.Z or empty.
	Version string
	// Release says that the row is one of AMD's releases, and must prove to be that one.
	Release bool
	// Env is the configuration's env with the row's own on top.
	Env map[string]string
	// Builds replace the recipe's for a row with cmake-args of its own. Other rows have none.
	Builds []Build

	// Installed rows use the ROCm in Path, which is absolute, or else the hipcc on PATH.
	Installed bool
	Path      string

	Dockerfile, Context string
	Args                map[string]string

	Image string
	// Apt is set where the release has to be installed on top of Image.
	Apt *images.Apt
	// AptMirror stands in for AMD's apt repository, also in an image that already uses it.
	AptMirror string
}

// Cell is one build.
type Cell struct {
	ID   string `json:"id"`
	ROCm string `json:"rocm"`
	// GFX is a canonical target id, whatever spelling or product name was typed.
	GFX string `json:"gfx"`
	// Axes holds the custom axes, and any keys that include added. It is never nil.
	Axes map[string]string `json:"axes"`
	// Index is the cell's place in the plan before sharding, counted from 0.
	Index int `json:"-"`
}

// Verify says what becomes of a build that made no device code.
type Verify string

// The values of the verify key.
const (
	VerifyAlways  Verify = "always"
	VerifyIfBuilt Verify = "if-built"
	VerifyNever   Verify = "never"
)

// KnownWith returns Known as it stands once a run has learned the versions of rows that declare
// none, such as host. It takes X.Y or X.Y.Z by a row's name, and adds such a row's cells to the
// entries whose rocm matches that version. It does not change the policy.
func (p Policy) KnownWith(versions map[string]string) []Known {
	known := slices.Clone(p.Known)
	for i, k := range known {
		known[i].Cells = k.CellsWith(versions)
	}
	return known
}
