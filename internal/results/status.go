package results

// Status is a cell's outcome.
type Status string

// The statuses. Fail is the project's fault, Crash the compiler's and Error the infrastructure's.
const (
	Pass        Status = "pass"
	Flaky       Status = "flaky"
	Fail        Status = "fail"
	Crash       Status = "crash"
	Error       Status = "error"
	Known       Status = "known"
	Unsupported Status = "unsupported"
	Skipped     Status = "skipped"
)

// Passed reports whether the cell built, at once or on a retry.
func (s Status) Passed() bool { return s == Pass || s == Flaky }

// Red reports whether the cell shows a fault of the project or the compiler that is not tolerated.
func (s Status) Red() bool { return s == Fail || s == Crash }

// Failed reports whether the cell shows a fault of the project or the compiler, tolerated or not.
func (s Status) Failed() bool { return s.Red() || s == Known }

// Cause is why a cell did not pass.
type Cause string

// The causes.
const (
	CompileError      Cause = "compile-error"
	LinkError         Cause = "link-error"
	ConfigureError    Cause = "configure-error"
	TestFailure       Cause = "test-failure"
	RuntimeCrash      Cause = "runtime-crash"
	UnsupportedTarget Cause = "unsupported-target"
	WrongTarget       Cause = "wrong-target"
	LaunchError       Cause = "launch-error"
	OverBudget        Cause = "over-budget"
	Timeout           Cause = "timeout"
	Unknown           Cause = "unknown"
	CompilerCrash     Cause = "compiler-crash"
	Network           Cause = "network"
	OutOfMemory       Cause = "out-of-memory"
	DiskFull          Cause = "disk-full"
	Toolchain         Cause = "toolchain"
)

// Causes lists every cause.
func Causes() []Cause {
	return []Cause{
		CompileError, LinkError, ConfigureError, TestFailure, RuntimeCrash, UnsupportedTarget,
		WrongTarget, LaunchError, OverBudget, Timeout, Unknown, CompilerCrash, Network, OutOfMemory, DiskFull, Toolchain,
	}
}

// Status is that of a cell that failed for this cause: it says whose fault it is.
func (c Cause) Status() Status {
	switch c {
	case CompilerCrash:
		return Crash
	case Network, OutOfMemory, DiskFull, Toolchain:
		return Error
	default:
		return Fail
	}
}

// Change is how a cell differs from the baseline; empty when there is nothing to say.
type Change string

// The changes.
const (
	NewFailure   Change = "new-failure"
	Fixed        Change = "fixed"
	StillFailing Change = "still-failing"
)

// GPUTest is what became of a cell's gpu-test step.
type GPUTest string

// The outcomes of gpu-test.
const (
	GPUTestPassed GPUTest = "passed"
	GPUTestFailed GPUTest = "failed"
	GPUTestNotRun GPUTest = "not-run"
)

// Verdict is what a whole run comes to.
type Verdict string

// The verdicts. NoVerdict means that nothing is red, but not everything was shown to build.
const (
	Green     Verdict = "green"
	Red       Verdict = "red"
	NoVerdict Verdict = "no-verdict"
)
