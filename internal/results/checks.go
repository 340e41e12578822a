package results

// Check names one of the checks that look for code that builds and then fails on a GPU.
type Check string

// The checks.
const (
	MissingKernel    Check = "missing-kernel"
	ArgumentSize     Check = "argument-size"
	CodeObject       Check = "code-object"
	LaunchLimits     Check = "launch-limits"
	WaveWidth        Check = "wave-width"
	EmptyKernel      Check = "empty-kernel"
	UnusedKernel     Check = "unused-kernel"
	XNACK            Check = "xnack"
	Deprecated       Check = "deprecated"
	KernelRegression Check = "kernel-regression"
)

// Checks lists every check.
func Checks() []Check {
	return []Check{
		MissingKernel, ArgumentSize, CodeObject, LaunchLimits, WaveWidth,
		EmptyKernel, UnusedKernel, XNACK, Deprecated, KernelRegression,
	}
}

// Severity says what becomes of a problem that a check finds.
type Severity string

// The severities.
const (
	SeverityFail Severity = "fail"
	SeverityWarn Severity = "warn"
	SeverityOff  Severity = "off"
)

// Severities holds the severities that the configuration sets. The other checks keep their defaults.
type Severities map[Check]Severity

// Of returns a check's severity. By default a check fails where it proves a bug, and warns where it
// only suggests one.
func (s Severities) Of(check Check) Severity {
	if severity, set := s[check]; set {
		return severity
	}
	switch check {
	case MissingKernel, ArgumentSize, CodeObject:
		return SeverityFail
	default:
		return SeverityWarn
	}
}

// Warning is a problem that a check found in a cell. It becomes a failure if the check's severity is fail.
type Warning struct {
	Check Check `json:"check"`
	// Signature is the same in every cell that has this problem. It holds no target and no line number.
	Signature string `json:"signature"`
	// Message says what is wrong, and what then happens on the GPU.
	Message string `json:"message"`
	// Kernel is the demangled name of the kernel, if the problem is in one.
	Kernel   string    `json:"kernel,omitempty"`
	Location *Location `json:"location,omitempty"`
	// Hint says how to fix the problem.
	Hint string `json:"hint,omitempty"`
	// InBaseline says that the same cell of the baseline had this warning too.
	InBaseline bool `json:"in_baseline,omitempty"`
	// Blocking says that the check is set to fail, but compares several cells and so cannot change one
	// cell's status. The warning makes the run red instead, unless the baseline had it.
	Blocking bool `json:"blocking,omitempty"`
}

// CrossChecks holds what empty-kernel and unused-kernel need, besides the cells' kernels. They compare
// cells, so they run again whenever shards are merged.
type CrossChecks struct {
	EmptyKernel  Severity `json:"empty_kernel"`
	UnusedKernel Severity `json:"unused_kernel"`
	// Emptied lists, sorted, the kernels that are empty and were real in the baseline.
	Emptied []string `json:"emptied,omitempty"`
	// BaselineWarnings lists, sorted, the signatures of the warnings that these checks gave in the baseline.
	BaselineWarnings []string `json:"baseline_warnings,omitempty"`
}

// GridWarning is one warning, with all the cells that have it.
type GridWarning struct {
	Warning
	// Summary is one sentence: the check, the number of cells and the shape that they form in the grid.
	Summary string   `json:"summary"`
	Cells   []string `json:"cells"`
}

// SkippedCheck is a check that could not run on a cell, or not on all of it.
type SkippedCheck struct {
	Check  Check  `json:"check"`
	Reason string `json:"reason"`
}
