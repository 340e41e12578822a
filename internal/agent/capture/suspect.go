package capture

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// crashMessages are the phrases with which a compiler begins to describe an internal error.
var crashMessages = [...]string{
	"error in backend", "LLVM ERROR", "nternal compiler error", "nternal error", "Assertion ", "UNREACHABLE executed",
	"Bad machine code", "Illegal instruction detected", "Cannot select", "Broken module", "Broken function",
	"ran out of registers", "register allocation failed", "no registers from class", "couldn't allocate output register",
	"unhandled SGPR spill", "illegal VGPR to", "illegal AGPR to", "illegal SGPR to",
}

// crashSigns show a crash without saying which.
var crashSigns = [...]string{
	"Stack dump", "submit a bug report", "submit a full bug report", "failed due to signal", "with signal",
	"Segmentation fault", "Aborted", "core dumped", "gcc.gnu.org/bugs",
}

// mayHaveCrashed reports whether a failure could be a crash. It says yes when in doubt, since the failure is
// diagnosed properly later.
func mayHaveCrashed(failed job.Command) bool {
	const (
		hangup, interrupt, kill, brokenPipe, terminate = 1, 2, 9, 13, 15
		firstSignalStatus                              = 128
	)
	if code := failed.Exit.Code; slices.Contains([]int{hangup, interrupt, kill, brokenPipe, terminate}, code-firstSignalStatus) ||
		strings.Contains(failed.Output, "unable to execute command: Killed") {
		return false
	}
	printed := func(phrase string) bool { return strings.Contains(failed.Output, phrase) }
	// An ordinary error ends with 1. gcc ends with 4 for an internal one, in any language.
	return failed.Exit.Code > 1 || slices.ContainsFunc(crashMessages[:], printed) || slices.ContainsFunc(crashSigns[:], printed)
}

// fingerprint hashes the messages and frames of a crash. It must separate at least the crashes that signatures
// separate: otherwise a signature would be left without a reproducer.
func fingerprint(failed job.Command) string {
	const maxFrames = 16
	var parts []string
	frames := 0
	for line := range strings.Lines(failed.Output) {
		if message := crashMessage(line); message != "" {
			parts = append(parts, withoutAddresses(message))
		} else if _, pass, found := strings.Cut(line, "Running pass "); found {
			pass, _, _ = strings.Cut(pass, " on ")
			parts = append(parts, pass)
		} else if isFrame(line) && frames < maxFrames {
			frames++
			parts = append(parts, withoutAddresses(line))
		}
	}
	if len(parts) == 0 {
		parts = failed.Args
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(parts, "\n"))) // A hash takes every write.
	return strconv.FormatUint(hash.Sum64(), 16)
}

// crashMessage returns the compiler's own words in a line, less the function that it was in.
func crashMessage(line string) string {
	for _, start := range crashMessages {
		if i := strings.Index(line, start); i >= 0 {
			message, _, _ := strings.Cut(line[i:], "in function")
			return message
		}
	}
	return ""
}

func isFrame(line string) bool {
	words := strings.Fields(line)
	return len(words) > 1 && strings.ContainsRune("#0123456789", rune(words[0][0])) && strings.Contains(line, "0x")
}

// withoutAddresses drops the words that differ from one process to the next.
func withoutAddresses(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.HasPrefix(strings.TrimPrefix(word, "["), "0x")
	}), " ")
}
