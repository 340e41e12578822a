package cmdline

import (
	"os"
	"strings"
)

// maxResponseFiles limits how many response files one command may read. It is gcc's limit too.
const maxResponseFiles = 2000

// Expand replaces each @FILE with the arguments in that file, which may name further response files.
// A name is relative to dir. An @FILE stays as it is if the file is missing or includes itself, or if
// it is a pipe, whose content the compiler would lose if it were read here.
func Expand(args []string, dir string) []string {
	e := expansion{dir: dir, open: map[string]bool{}}
	e.add(args)
	return e.args
}

type expansion struct {
	dir  string
	args []string
	// open holds the files that are being expanded.
	open  map[string]bool
	files int
}

func (e *expansion) add(args []string) {
	for _, arg := range args {
		if name, found := strings.CutPrefix(arg, "@"); !found || !e.addFile(FullPath(e.dir, name)) {
			e.args = append(e.args, arg)
		}
	}
}

func (e *expansion) addFile(path string) bool {
	if e.open[path] || e.files == maxResponseFiles || !isRegularFile(path) {
		return false
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	e.files++
	e.open[path] = true
	e.add(Split(strings.TrimPrefix(string(text), "\uFEFF")))
	delete(e.open, path)
	return true
}

// Split splits text into arguments as gcc and clang do in a response file. They print the answer
// to -### in the same form. Unlike in a shell, a backslash also escapes inside single quotes.
func Split(text string) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\' && i+1 < len(text):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote, inWord = b, true
		case quote == 0 && strings.IndexByte(" \t\r\n", b) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word, inWord = append(word, b), true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
