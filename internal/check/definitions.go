package check

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

const (
	maxSourceBytes = 16 << 20
	// maxHeadBytes limits the text between __global__ and the brace that opens the kernel's body.
	maxHeadBytes = 4 << 10
)

var (
	sourceEndings = []string{".hip", ".cu", ".cpp", ".cc", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp"}
	// globalOrComment matches comments and strings too, so that a keyword inside them is passed over.
	globalOrComment = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|\b__global__\b|__attribute__\(\(global\)\)`)
	headToken       = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|\w+\s*\(|[(){;]`)
)

// Definitions says where a project's source defines each kernel, by its unqualified name. Built files
// have no line numbers unless the project asks for debug information, so this comes from the text.
type Definitions map[string][]results.Location

// FindDefinitions reads a project's source files. It does not find a kernel that a macro defines.
func FindDefinitions(project fs.FS) Definitions {
	definitions := Definitions{}
	// A file that cannot be read only gives no lines.
	_ = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() || !slices.Contains(sourceEndings, path.Ext(name)) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Size() <= maxSourceBytes {
			text, _ := fs.ReadFile(project, name)
			definitions.add(name, text)
		}
		return nil
	})
	return definitions
}

func (d Definitions) add(file string, text []byte) {
	if !bytes.Contains(text, []byte("__global__")) && !bytes.Contains(text, []byte("((global))")) {
		return
	}
	line, counted := 1, 0
	for _, match := range globalOrComment.FindAllIndex(text, -1) {
		if text[match[0]] != '_' {
			continue
		}
		head := text[match[1]:min(match[1]+maxHeadBytes, len(text))]
		if name, offset := definedName(head); name != "" {
			line, counted = line+bytes.Count(text[counted:match[1]], []byte("\n")), match[1]
			d[name] = append(d[name], results.Location{File: file, Line: line + bytes.Count(head[:offset], []byte("\n"))})
		}
	}
}

// definedName finds a kernel's name in the text after __global__. That is the last word with brackets
// before the body, since __launch_bounds__(256) may come first. A declaration has no body, and gives "".
func definedName(head []byte) (name string, offset int) {
	for at, depth := 0, 0; ; {
		match := headToken.FindIndex(head[at:])
		if match == nil {
			return "", 0
		}
		token := string(head[at+match[0] : at+match[1]])
		switch word, opens := strings.CutSuffix(token, "("); {
		case token[0] == '/':
		case opens:
			if word = strings.TrimSpace(word); depth == 0 && word != "" && !strings.HasPrefix(word, "__") {
				name, offset = word, at+match[0]
			}
			depth++
		case token == ")":
			depth--
		case token == "{" && depth == 0:
			return name, offset
		case token == ";":
			return "", 0
		}
		at += match[1]
	}
}

// Locate returns the line of a kernel's definition: the only one of that name in the source file that was
// compiled, or else in the project. It returns nil if there is none or several.
func (d Definitions) Locate(sourceFile, mangledName string) *results.Location {
	function := codeobject.FunctionName(mangledName)
	all := d[function[strings.LastIndex(function, ":")+1:]]
	own := slices.DeleteFunc(slices.Clone(all), func(l results.Location) bool { return l.File != sourceFile })
	for _, found := range [][]results.Location{own, all} {
		if len(found) == 1 {
			location := found[0]
			return &location
		}
	}
	return nil
}
