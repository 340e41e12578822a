package codeobject

import "fmt"

// A file that exceeds one of these limits is refused.
const (
	maxArchiveDepth  = 4
	maxSections      = 1 << 20
	maxBundleEntries = 1 << 12
	maxOffloadKeys   = 64
	// maxLabelBytes limits a bundle id, a section's name, a member's name and a metadata key.
	maxLabelBytes      = 1 << 12
	maxKernelNameBytes = 1 << 20
	// maxSymbolTableBytes limits a code object's symbols, and their names, which are read into memory.
	maxSymbolTableBytes = 1 << 30

	// maxBundleBytes limits one unpacked bundle, and so the temporary file.
	maxBundleBytes = 8 << 30
	// maxBundleInMemory is the size above which an unpacked bundle goes to a temporary file.
	maxBundleInMemory = 16 << 20
	// maxZstdWindow is the largest window that clang's compression levels choose.
	maxZstdWindow = 128 << 20

	// A file has two budgets: for the bytes that it unpacks to, and for the memory of the result. Each is
	// baseBudget plus maxExpansion times the file's size, up to its own maximum.
	baseBudget          = 32 << 20
	maxExpansion        = 1000
	maxUnpackedBytes    = 64 << 30
	maxDescriptionBytes = 1 << 30

	// The memory that each value is charged, besides its strings: its size, and room for slices to grow.
	objectCost   = 384
	kernelCost   = 384
	argumentCost = 48
	variableCost = 48
)

// budget limits a kind of work, so that a small damaged file cannot cause a lot of it.
type budget struct {
	what        string
	limit, used uint64
}

func newBudget(what string, fileSize int64, ceiling uint64) budget {
	return budget{what: what, limit: min(baseBudget+maxExpansion*min(uint64(fileSize), ceiling), ceiling)}
}

func (b *budget) spend(bytes uint64) error {
	if bytes > b.limit-b.used {
		return fmt.Errorf("%s exceeds the limit of %d MiB for a file of this size", b.what, b.limit>>20)
	}
	b.used += bytes
	return nil
}

func checkLimit(what string, value, limit uint64) error {
	if value > limit {
		return fmt.Errorf("%s is %d, over the limit of %d", what, value, limit)
	}
	return nil
}
