package plan

// docs/configuration.md states these limits.
const (
	// maxCells also bounds the entries of exclude, of include and of a tier.
	maxCells = 10_000
	// maxKeys counts the custom axes and the keys that include adds.
	maxKeys = 32
	// maxLabel is in bytes, for the name of a row or an axis and for an axis's value.
	maxLabel = 1000
	// maxCodeObject only catches nonsense. The compilers decide which versions exist.
	maxCodeObject = 99
)
