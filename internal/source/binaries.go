package source

import (
	"debug/elf"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	archiveMagic = "!<arch>\n"
	// maxMembers is how many members of an archive are enough to tell where it came from.
	maxMembers = 1000
)

var (
	// binaryMagics start ELF files, archives, LLVM bitcode, offload bundles and the binaries of macOS.
	binaryMagics = []string{elf.ELFMAG, archiveMagic, "!<thin>\n", "BC\xc0\xde", "__CLANG_OFFLOAD_BUNDLE__", "CCOB", "\xcf\xfa\xed\xfe"}

	libraryName         = regexp.MustCompile(`\.(a|so|dylib)(\.[\d.]+)?$`)
	deviceCodeExtension = regexp.MustCompile(`^\.(co|hsaco|hipfb|bc)$`)
	// startupFile matches what the linker adds to every program.
	startupFile = regexp.MustCompile(`^(S?crt\w*|init|elf-init|abi-note|static-reloc|)$`)
)

// roleOfBinary tells the user's own objects, libraries and programs from vendored ones. A binary is the
// user's own if it was compiled from the project's sources.
func (c *classifier) roleOfBinary(name string, info os.FileInfo) role {
	base, extension := path.Base(name), path.Ext(name)
	isObject, isLibrary, isDeviceCode := extension == ".o", libraryName.MatchString(base), deviceCodeExtension.MatchString(extension)
	if !isObject && !isLibrary && !isDeviceCode && info.Mode()&0o100 == 0 {
		return projectFile
	}
	start := string(c.head(name, 32))
	startsWith := func(magic string) bool { return strings.HasPrefix(start, magic) }
	if !isObject && !slices.ContainsFunc(binaryMagics, startsWith) {
		return projectFile
	}
	vendored, hasSource := c.factsOf(path.Dir(name)).vendored, c.stems[stem(name)]
	var own bool
	switch {
	case isObject:
		// With git, an object whose source is gone is a leftover too. A vendored one would be tracked.
		own = hasSource || c.hasGit && !vendored
	case vendored:
	case isDeviceCode:
		// Projects often ship these beside their source, and only git can tell.
		own = hasSource && c.hasGit
	default:
		own = !isLibrary && (hasSource || base == "a.out") || c.compiledFromProject(name, startsWith(archiveMagic))
	}
	if own {
		return buildOutput
	}
	return prebuilt
}

// compiledFromProject reports whether at least half of the units in a library or program have a source
// file in the project. The others may be from a static library, or have been deleted since.
func (c *classifier) compiledFromProject(name string, isArchive bool) bool {
	file, err := os.Open(filepath.Join(c.dir, name))
	if err != nil {
		return false
	}
	defer file.Close()
	unitNames := linkedFiles
	if isArchive {
		unitNames = archiveMembers
	}
	own, others := 0, 0
	for _, unit := range unitNames(file) {
		if c.stems[stem(unit)] {
			own++
		} else if !startupFile.MatchString(stem(unit)) {
			others++
		}
	}
	return own > 0 && own >= others
}

// linkedFiles returns the source files that an ELF file's symbol table names. A stripped one has none.
func linkedFiles(r io.ReaderAt) []string {
	file, err := elf.NewFile(r)
	if err != nil {
		return nil
	}
	symbols, _ := file.Symbols()
	var names []string
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// archiveMembers returns the names in a static library, as far as it can be read.
func archiveMembers(r io.ReaderAt) []string {
	const headerSize, maxTable, maxName = 60, 1 << 20, 256
	var names []string
	var longNames []byte
	header := make([]byte, headerSize)
	for offset := int64(len(archiveMagic)); len(names) < maxMembers; {
		if n, _ := r.ReadAt(header, offset); n < headerSize {
			break
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		if err != nil {
			break
		}
		// GNU ar writes a long name as "/" and its offset in the member "//". The member "/" holds symbols.
		name := strings.TrimSpace(string(header[:16]))
		switch at, err := strconv.Atoi(strings.TrimPrefix(name, "/")); {
		case name == "//":
			longNames, _ = io.ReadAll(io.NewSectionReader(r, offset+headerSize, int64(min(size, maxTable))))
		case !strings.HasPrefix(name, "/"):
			names = append(names, strings.TrimSuffix(name, "/"))
		case err == nil && 0 <= at && at < len(longNames):
			long, _, _ := strings.Cut(string(longNames[at:min(at+maxName, len(longNames))]), "/\n")
			names = append(names, long)
		}
		offset += headerSize + int64(size+size%2)
	}
	return names
}
