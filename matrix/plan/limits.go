package plan

// docs/configuration.md states these limits.
const (
	maxCells    = 10_000
	maxFileSize = 1 << 20
	// maxCopiedSize bounds what aliases add. A value counts for its text and copiedValueCost.
	maxCopiedSize   = 2 << 20
	copiedValueCost = 16
	maxDepth        = 32
	// maxKeys counts the further axes and the keys that include adds.
	maxKeys = 32
	// maxLabel is in bytes, for the name of a row or an axis and for an axis's value.
	maxLabel = 1000
	// maxValue is in bytes, for a step's code and a variable's value. Both reach a step in its
	// environment, where Linux allows an entry 128 KiB.
	maxValue = 100_000
	// maxAlternatives is how many patterns the braces in one may stand for.
	maxAlternatives = 100
	// maxRules is for known and rules, each. Those of exclude and include are limited as cells are.
	maxRules    = 1000
	maxAttempts = 100
	maxJobs     = 100_000
	// maxCodeObject is far past the newest version: it is the compilers that say which they have.
	maxCodeObject = 99
)
