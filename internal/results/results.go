// Package results is the content of results.json: what each cell did, and what the grid as a whole
// says. Later releases add fields and values; they remove and rename none.
package results

import (
	"fmt"
	"strings"
	"time"
)

// Schema is the version of the format that this release writes.
const Schema = 1

// Run is one results.json. Paths in it are relative to the folder that holds the file, with slashes.
type Run struct {
	Schema int `json:"schema"`
	// Version is the release of gfxmatrix that wrote the file.
	Version string  `json:"version,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Started is when the run began.
	Started time.Time `json:"started,omitzero"`
	// Source says what was built.
	Source *Source `json:"source,omitempty"`
	// Plan identifies the whole plan, before sharding. Only shards that agree on it can be merged.
	Plan string `json:"plan,omitempty"`
	// Shard is set when the run built one part of the plan.
	Shard *Shard `json:"shard,omitempty"`
	// ShardCells is the number of cells that the plan gives to that shard.
	ShardCells int `json:"shard_cells,omitempty"`
	// MissingShards lists the numbers of the shards that a merge was not given.
	MissingShards []int `json:"missing_shards,omitempty"`
	Interrupted   bool  `json:"interrupted,omitempty"`
	// Fresh says that no cell's pass came from a cache of an earlier run.
	Fresh bool `json:"fresh,omitempty"`
	// Compared says that the cells were compared with a baseline, so only new failures are red.
	Compared bool `json:"compared,omitempty"`
	// NamedTargets are the targets that the user asked for one by one. The run has no verdict if no row
	// can build one of them.
	NamedTargets []string `json:"named_targets,omitempty"`
	// Upgrade is set in the results of `gfxmatrix upgrade`.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Project is the project's folder within its repository; empty for the root.
	Project string `json:"project,omitempty"`
	// Axes names the axes besides rocm and gfx, in the order of the configuration.
	Axes        []string      `json:"axes,omitempty"`
	Rows        []Row         `json:"rows,omitempty"`
	Cells       []Cell        `json:"cells"`
	Findings    []Finding     `json:"findings"`
	Warnings    []GridWarning `json:"warnings,omitempty"`
	Reproducers []Reproducer  `json:"reproducers,omitempty"`
	Known       []KnownEntry  `json:"known,omitempty"`
	// Notes point out what in the configuration may not do what the user meant, such as a key that no row
	// uses.
	Notes []string `json:"notes,omitempty"`
}

// Source identifies the project's files as they were built.
type Source struct {
	// Commit is the one that was checked out; empty outside a repository.
	Commit string `json:"commit,omitempty"`
	// Digest is a hash of the files that the cells saw, including any edits since the commit.
	Digest string `json:"digest"`
}

// String is "commit 4f81c41a09, digest 9c1e0b7d52aa", with both shortened. The source may be nil.
func (s *Source) String() string {
	if s == nil {
		return "not recorded"
	}
	digest := fmt.Sprintf("digest %.12s", strings.TrimPrefix(s.Digest, "sha256:"))
	if s.Commit == "" {
		return digest
	}
	return fmt.Sprintf("commit %.10s, %s", s.Commit, digest)
}

// Upgrade names the two rows of `gfxmatrix upgrade`. The cells of From are the baseline.
type Upgrade struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Shard is part Index of Count, counted from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Row is one toolchain, as it described itself once prepared.
type Row struct {
	// Name is what the row's cells hold in their rocm field.
	Name string `json:"name"`
	// Version is the ROCm release as X.Y.Z; empty when the row neither declares nor reports one.
	Version string `json:"version,omitempty"`
	// Clang is the compiler's version, such as 17.0.6.
	Clang string `json:"clang,omitempty"`
	// Banner is what `hipcc --version` printed.
	Banner string `json:"banner,omitempty"`
	// Image is the base image with its digest; empty for a Dockerfile or an installed toolchain.
	Image string `json:"image,omitempty"`
	// Source says in words where the toolchain came from.
	Source string `json:"source,omitempty"`
	// Fingerprint identifies the compiler's files. It changes when the toolchain does.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Packages lists what gfxmatrix installed because a build asked for it.
	Packages []string `json:"packages,omitempty"`
	// Notes are remarks on the row, such as that it has no compiler cache.
	Notes []string `json:"notes,omitempty"`
}

// Cell is one build: a row, a target and a value for each custom axis.
type Cell struct {
	ID   string            `json:"id"`
	ROCm string            `json:"rocm"`
	GFX  string            `json:"gfx"`
	Axes map[string]string `json:"axes"`
	// Index is the cell's place in the whole plan, counted from 0.
	Index  int    `json:"index,omitempty"`
	Status Status `json:"status"`
	// Cause is empty unless the status is fail, crash, error or known.
	Cause Cause `json:"cause"`
	// Evidence is the one line that shows the cause, or says why the cell was not built.
	Evidence string `json:"evidence"`
	// Signature is the first failure in one line, without what differs from cell to cell.
	Signature string `json:"signature"`
	// OtherSignatures are the signatures of the cell's other failures.
	OtherSignatures []string `json:"other_signatures,omitempty"`
	// Failures lists all that went wrong. The first decides the status, and gives the cell its cause.
	Failures []Failure `json:"failures,omitempty"`
	// Warnings lists what the checks found that does not make the cell fail.
	Warnings []Warning `json:"warnings,omitempty"`
	// SkippedChecks lists the checks that could not run.
	SkippedChecks []SkippedCheck `json:"skipped_checks,omitempty"`
	// CrossChecks is set if the cell's list of kernels is whole, so that it can be compared with other cells'.
	CrossChecks *CrossChecks `json:"cross_checks,omitempty"`
	// Incomplete says that a step, a command or a source file was never reached, so there may be more failures.
	Incomplete bool `json:"incomplete,omitempty"`
	// Inputs is a digest of the source and the settings that the cell was built from.
	Inputs string `json:"inputs,omitempty"`
	// Toolchain is a hash of the image and the compiler that built the cell.
	Toolchain string `json:"toolchain,omitempty"`
	// Kept says that the result is that of an earlier run.
	Kept bool `json:"kept,omitempty"`
	// RebuildError says why the last run could not build a kept cell again, if it tried.
	RebuildError string `json:"rebuild_error,omitempty"`
	// Outdated says that the result is of an earlier run, whose source, settings or toolchain were
	// different. A run with such a cell is never green.
	Outdated bool `json:"outdated,omitempty"`
	// Hint says what to do about the failure.
	Hint string `json:"hint,omitempty"`
	// Reason is the reason that the known entry gives, if one tolerates the failure.
	Reason string `json:"reason,omitempty"`
	// Location is the failure's place in the project's own source, where it has one.
	Location *Location `json:"location,omitempty"`
	// Excerpt is the log around the evidence, or the log's end.
	Excerpt string `json:"excerpt,omitempty"`
	// Log is the last attempt's log.
	Log string `json:"log"`
	// Bisect is a shell command that finds the commit since the baseline's that broke the cell.
	Bisect string `json:"bisect,omitempty"`
	// Shell is a command that opens a shell in this cell.
	Shell string `json:"shell,omitempty"`
	// Rerun is a shell command that builds this cell alone.
	Rerun   string  `json:"rerun,omitempty"`
	Cached  bool    `json:"cached"`
	Fused   bool    `json:"fused,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Targets lists every target found in what the build made.
	Targets []string `json:"targets"`
	// CodeObjectVersions lists the versions found for the cell's own target.
	CodeObjectVersions []int `json:"code_object_versions,omitempty"`
	// Unverified says why a passing cell's target could not be proven; empty when it was.
	Unverified string `json:"unverified,omitempty"`
	// Kernels are those of the cell's target: all that spill or use scratch, and a bounded number of the rest.
	Kernels []Kernel `json:"kernels,omitempty"`
	// OtherKernels holds the kernels that Kernels leaves out: a JSON list like it, compressed with gzip, in base64.
	OtherKernels *PackedKernels `json:"other_kernels,omitempty"`
	// KernelCount is the number of all kernels, including those that Kernels leaves out.
	KernelCount int `json:"kernel_count,omitempty"`
	// GPUTest is empty when the configuration has no gpu-test.
	GPUTest   GPUTest  `json:"gpu_test,omitempty"`
	Artifacts []string `json:"artifacts,omitempty"`
	// Notes are remarks that do not change the status, such as that an artifact was left out.
	Notes  []string `json:"notes,omitempty"`
	Change Change   `json:"change"`
	// NotInBaseline says that the run has a baseline, but that it lacks this cell.
	NotInBaseline bool `json:"not_in_baseline,omitempty"`
	// NewSpills names the kernels that spill registers and did not in the baseline.
	NewSpills []string `json:"new_spills,omitempty"`
	// WorseKernels lists the kernels whose scratch, spills or occupancy are worse than in the
	// baseline, the worst first.
	WorseKernels []KernelChange `json:"worse_kernels,omitempty"`
	// KernelComparison is absent unless the kernels were compared with those of a baseline.
	KernelComparison *KernelComparison `json:"kernel_comparison,omitempty"`
	// Budgets lists the entries of budgets that apply to the cell.
	Budgets []BudgetUse `json:"budgets,omitempty"`
	// Attempts starts with the failed attempts to prepare the row, if any.
	Attempts []Attempt `json:"attempts"`
}

// Failure is one thing that went wrong in a cell.
type Failure struct {
	// Step is the step that failed: pull, install, setup, probe, build, test or gpu-test.
	Step      string    `json:"step,omitempty"`
	Cause     Cause     `json:"cause"`
	Signature string    `json:"signature"`
	Evidence  string    `json:"evidence"`
	Location  *Location `json:"location,omitempty"`
	Hint      string    `json:"hint,omitempty"`
	// Blame says whose fault the failure is, where the evidence shows more than the cause does.
	Blame Blame `json:"blame,omitempty"`
	// Source is the file that was being compiled, if the failure comes from a compile.
	Source string `json:"source,omitempty"`
	// Check is the check that found the failure, if one did.
	Check Check `json:"check,omitempty"`
	// Kernel is the demangled name of the kernel that the failure is in, if that is known.
	Kernel string `json:"kernel,omitempty"`
	// Allowance is the budget under which the kernel would pass, for the cause over-budget.
	Allowance *Allowance `json:"allowance,omitempty"`
	// Excerpt is the output around the evidence.
	Excerpt string `json:"excerpt,omitempty"`
	// Known says that an entry of the configuration's known list describes the failure.
	Known bool `json:"known,omitempty"`
	// Reason is the reason that the known entry gives.
	Reason string `json:"reason,omitempty"`
	// InBaseline says that the same cell of the baseline had this failure too.
	InBaseline bool `json:"in_baseline,omitempty"`
}

// Attempt is one try at a cell, or at a step of preparing its row.
type Attempt struct {
	// Step is the step that the attempt ended in: pull, install, setup, probe, build, test or gpu-test.
	Step string `json:"step,omitempty"`
	// Cause is empty for an attempt that passed.
	Cause    Cause   `json:"cause"`
	Evidence string  `json:"evidence,omitempty"`
	Seconds  float64 `json:"seconds"`
	Log      string  `json:"log"`
}

// Location is a place in a file, relative to the project's folder. Zero means not known.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Function is the function at that place. It is known only for a compiler crash.
	Function string `json:"function,omitempty"`
}

// Finding groups the failures that have the same cause and signature, across all cells.
type Finding struct {
	// Summary is one sentence: the cause, the number of cells and the pattern that they form.
	Summary   string   `json:"summary"`
	Cause     Cause    `json:"cause"`
	Signature string   `json:"signature"`
	Cells     []string `json:"cells"`
	// OtherSignatures are those that some of the cells have for the same fault, as when a row has no llvm-symbolizer.
	OtherSignatures []string `json:"other_signatures,omitempty"`
	// Known says that a known entry tolerates the failure in these cells.
	Known bool `json:"known,omitempty"`
	// Reproducer is a folder under crashes/ with a repro.sh; empty when there is none.
	Reproducer string `json:"reproducer"`
	// Location is the failure's place in the project's own source, where it has one.
	Location *Location `json:"location,omitempty"`
	// Workarounds avoid a compiler crash, the least invasive first. The list is empty if none of
	// those that were tried helps, and absent if none was tried.
	Workarounds []Workaround `json:"workarounds,omitzero"`
	// Reduced is the path of a compiler crash's small reproducer, which lies in the folder Reproducer.
	Reduced string `json:"reduced,omitempty"`
}

// Workaround is a change to a crashing command with which it compiled. What it made was not run.
type Workaround struct {
	// Flags are added at the end of the command.
	Flags []string `json:"flags"`
	// Without lists the project's own flags that are taken out of the command.
	Without []string `json:"without,omitempty"`
}

// ReproScript is the file in a reproducer's folder that runs the crashing command.
const ReproScript = "repro.sh"

// Reproducer is the folder kept for one crash signature.
type Reproducer struct {
	Signature string `json:"signature"`
	// Cell is the cell that it was taken from.
	Cell   string `json:"cell"`
	Folder string `json:"folder"`
	// Files names what the folder holds. It lacks repro.sh when the command could not be captured.
	Files []string `json:"files"`
	// Confirmed says that repro.sh crashed the same way in a fresh environment of the cell's row.
	Confirmed bool `json:"confirmed"`
	// Note says why it is not confirmed.
	Note string `json:"note,omitempty"`
	// Location is the line of the project's own code that crashes the compiler, with its function.
	Location *Location `json:"location,omitempty"`
	// Workarounds are the changes that were tried and compiled, the least invasive first.
	Workarounds []Workaround `json:"workarounds,omitempty"`
	// WorkaroundsTried counts the changes that were tried, whether they helped or not.
	WorkaroundsTried int `json:"workarounds_tried,omitempty"`
	// Reduced names the file in Files that holds the reduced LLVM IR; empty when there is none.
	Reduced string `json:"reduced,omitempty"`
	// ReducedText is what that file holds, if it is small enough for a bug report.
	ReducedText string `json:"reduced_text,omitempty"`
	// ReducedCommand crashes on that file with the same signature, when it is run in the folder.
	ReducedCommand string `json:"reduced_command,omitempty"`
	// Unfinished says what the investigation could not do and why, such as that it ran out of time.
	Unfinished string `json:"unfinished,omitempty"`
}

// KnownEntry is an entry of the configuration's known list.
type KnownEntry struct {
	// Entry is the entry in words, with its place in the configuration.
	Entry  string `json:"entry"`
	Reason string `json:"reason,omitempty"`
	// Cells lists every cell that the entry applies to, whether this run built it or not.
	Cells []string `json:"cells"`
	// Stale says that all of them pass, so the entry can go.
	Stale bool `json:"stale"`
}
