package cells

// docs/configuration.md states these limits.
const (
	// maxCells also bounds the entries of exclude, of include and of a tier.
	maxCells = 10_000
	// maxKeys counts the custom axes and the keys that include adds.
	maxKeys = 32
	// maxLabel is in bytes, for the name of a row or an axis and for an axis's value.
	maxLabel = 1000
	// maxCodeObject is far past the newest version: it is the compilers that say which they have.
	maxCodeObject = 99
)
