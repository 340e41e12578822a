package config

// MaxRules is how many entries known and rules may each have.
const MaxRules = 1000

// docs/configuration.md states these limits.
const (
	maxFileSize = 1 << 20
	// maxCopiedSize bounds what aliases add. Each copied value counts as its length plus copiedValueCost.
	maxCopiedSize   = 2 << 20
	copiedValueCost = 16
	maxDepth        = 32
	// maxValue is in bytes, for a step's code and a variable's value. Linux allows an argument or a
	// variable 128 KiB.
	maxValue = 100_000
	// maxAlternatives is how many patterns the braces in one may stand for.
	maxAlternatives = 100
	maxAttempts     = 100
	maxJobs         = 100_000
)
