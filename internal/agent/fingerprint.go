package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// fingerprint hashes the programs and libraries that decide the compiler's output. Hashing hipcc would not
// be enough: it is only a wrapper, and can be the same in two releases.
func fingerprint(toolchain job.Toolchain, banner string, jobs clangJobs) string {
	files := []string{toolchain.Hipcc, toolchain.Clang, filepath.Join(toolchain.Root, ".info/version")}
	for _, pattern := range []string{filepath.Join(toolchain.Root, "bin/hipcc*"), filepath.Join(jobs.deviceLibraries, "*.bc")} {
		matches, _ := filepath.Glob(pattern)
		files = append(files, matches...)
	}
	for _, program := range slices.Compact(slices.Sorted(slices.Values(jobs.programs))) {
		files = append(append(files, program), llvmLibraries(program)...)
	}
	for i, file := range files {
		files[i], _ = filepath.EvalSymlinks(file) // One that is absent adds nothing.
	}
	slices.Sort(files)
	hash := sha256.New()
	fmt.Fprintln(hash, toolchain.Root, banner)
	for _, file := range slices.Compact(files) {
		fmt.Fprintln(hash, file, checksum(file))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// llvmLibraries lists the shared libraries that hold most of a dynamically linked clang.
func llvmLibraries(program string) []string {
	listed, _ := exec.Command("ldd", program).Output() // A static program has none.
	return slices.DeleteFunc(strings.Fields(string(listed)), func(word string) bool {
		return !strings.Contains(word, "/libLLVM") && !strings.Contains(word, "/libclang")
	})
}

func checksum(name string) uint32 {
	hash := crc32.NewIEEE()
	if file, err := os.Open(name); err == nil {
		_, _ = io.Copy(hash, file)
		file.Close()
	}
	return hash.Sum32()
}
