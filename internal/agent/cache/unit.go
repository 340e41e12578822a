package cache

import (
	"crypto/md5" // Clang makes its ids with it.
	"encoding/binary"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// unitOption gives a job the id of its compilation unit. Clang's driver makes that by hashing the
// source's path and all of the command's options, and it ends up in the names of a few symbols.
const unitOption = "-cuid="

// restoreUnit gives a job the id that it would have in an ordinary compile. The listed id differs, because
// the driver hashes -### too. Releases hash in different ways, so restoreUnit looks for the way that yields
// the listed id, and repeats it without -###. If there is none, the listed id stays, which is just as unique,
// and restoreUnit reports false.
func (c *command) restoreUnit(job process) bool {
	at := slices.IndexFunc(job.args, func(arg string) bool { return strings.HasPrefix(arg, unitOption) })
	if at < 0 {
		return true
	}
	// Before version 20, clang hashes the real path.
	source := job.args[len(job.args)-1]
	resolved, _ := filepath.EvalSymlinks(c.absolute(source))
	options, moved := hashedOptions(c.arguments), movedTargets(c.arguments)
	withoutTargets := hashedOptions(slices.DeleteFunc(slices.Clone(c.arguments), func(a cmdline.Argument) bool { return a.Kind == cmdline.TargetOption }))
	for _, path := range []string{source, resolved} {
		for _, start := range []string{path, path + "--driver-mode=g++"} {
			switch strings.TrimPrefix(job.args[at], unitOption) {
			case shortHash(start + options + "-###"):
				job.args[at] = unitOption + shortHash(start+options)
				return true
			case shortHash(start + withoutTargets + "-###" + moved):
				job.args[at] = unitOption + shortHash(start+withoutTargets+moved)
				return true
			}
		}
	}
	return false
}

// movedTargets spells the options by which clang 22 replaces --offload-arch, after all others.
func movedTargets(arguments []cmdline.Argument) string {
	var options []string
	for _, a := range arguments {
		if a.Name == "--offload-arch" {
			for target := range strings.SplitSeq(a.Value, ",") {
				options = append(options, "-Xarch_amdgcn --offload-arch="+target)
			}
		}
	}
	slices.Sort(options)
	return strings.Join(slices.Compact(options), "")
}

// hashedOptions spells the options as the driver does, with a space before most values.
func hashedOptions(arguments []cmdline.Argument) string {
	spaced := []string{"-D", "-U", "-I", "-o", "-x", "-MF", "-MT", "-MQ", "-isystem", "-iquote", "-idirafter", "-include", "-B"}
	var text strings.Builder
	for _, a := range arguments {
		switch {
		case a.Kind == cmdline.File:
		case a.Name == "-L" || a.Name == "-l":
			text.WriteString(a.Name + a.Value)
		case slices.Contains(spaced, a.Name):
			text.WriteString(a.Name + " " + a.Value)
		default:
			text.WriteString(strings.Join(a.Words, " "))
		}
	}
	return text.String()
}

// shortHash is clang's hash both for an id and for the form that an id takes in a symbol's name.
func shortHash(text string) string {
	digest := md5.Sum([]byte(text))
	return strconv.FormatUint(binary.LittleEndian.Uint64(digest[:]), 16)
}
