package cache

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// DryRunVariable is set for a hipcc that only has to show how it calls clang. The shim in front of clang
// then calls PrintCall in place of compiling.
const DryRunVariable = "GFXMATRIX_DRY_RUN"

// placeholderFile starts the names that stand for a command's own files in a dry run.
const placeholderFile = "gfxmatrix_file_"

// Call is hipcc's call of clang.
type Call struct {
	// Program is the real clang, and Args start with the name by which hipcc called it.
	Program string
	Args    []string
	// Env holds the variables that clang reads, as hipcc passed them on.
	Env []string
}

// A call is printed as plain text, so that the cache sees a secret in it, and can mark the cell's paths.
// These control characters end each word and each of its three parts.
const endOfWord, endOfPart = "\x1f", "\x1e"

// PrintCall reports a call of clang to the dry run that made it.
func PrintCall(program string, args []string) error {
	var text strings.Builder
	for _, part := range [][]string{{program}, args, driverVariables(os.Environ())} {
		text.WriteString(endOfPart)
		for _, word := range part {
			if strings.ContainsAny(word, endOfWord+endOfPart) {
				return errors.New("an argument holds a control character")
			}
			text.WriteString(word + endOfWord)
		}
	}
	_, err := os.Stderr.WriteString(text.String() + endOfPart)
	return err
}

// parseCall reports false unless the text is one call and nothing else.
func parseCall(text string) (Call, bool) {
	parts := strings.Split(text, endOfPart)
	if len(parts) != 5 || parts[0] != "" || parts[4] != "" {
		return Call{}, false
	}
	words := func(part string) []string {
		list := strings.Split(part, endOfWord)
		return list[:len(list)-1]
	}
	return Call{Program: strings.TrimSuffix(parts[1], endOfWord), Args: words(parts[2]), Env: words(parts[3])}, true
}

// TranslateHipcc returns the call of clang that a hipcc command comes to, so that the caller need not
// start hipcc. It reports false if hipcc has to run after all.
//
// hipcc takes far longer than a cache hit, and all that it does for a compile is to add flags. It tells
// files by their endings alone. So it is run once for each set of flags, with placeholders for the files'
// names, and that dry run is traced and cached like a compile.
func TranslateHipcc(s Settings, hipcc *exec.Cmd) (Call, bool) {
	c, ok := newCommand(s, hipcc)
	if !ok {
		return Call{}, false
	}
	defer c.close()
	args, names, ok := withPlaceholders(hipcc.Args)
	if !ok || !isPredictable(args, c.env) || c.holdsSecret([]byte(strings.Join(args, " "))) {
		return Call{}, false
	}
	c.trial = trialOf(c.cwd, "")
	dryRun := c.newVerbatimCompile(process{hipcc.Path, args, append(c.env, DryRunVariable+"=1")}, "")
	if dryRun == nil {
		return Call{}, false
	}
	made, err := dryRun.obtain(true)
	if err != nil || !made.stored {
		return Call{}, false
	}
	// If hipcc printed anything else, such as a warning, or looked at the files, it has to do so for each file.
	call, ok := parseCall(string(made.stderr))
	if !ok || len(made.stdout) > 0 || made.sawPlaceholder {
		return Call{}, false
	}
	for i, arg := range call.Args {
		if name, found := names[arg]; found {
			call.Args[i] = name
		}
	}
	return call, !slices.ContainsFunc(call.Args, func(arg string) bool { return strings.Contains(arg, placeholderFile) })
}

// withPlaceholders replaces the names of the source and the outputs, and returns the name for each
// placeholder. It reports false unless the command compiles one source to an object.
func withPlaceholders(args []string) (replaced []string, names map[string]string, ok bool) {
	replaced, names = args[:1:1], map[string]string{}
	sources := 0
	for _, a := range cmdline.Group(args) {
		words := slices.Clone(a.Words)
		if a.Kind == cmdline.File {
			if sources++; a.Language == "" || hasPrefix(a.Value, "@", "-") {
				return nil, nil, false
			}
		}
		namesFile := a.Kind == cmdline.File || len(words) == 2 && slices.Contains([]string{"-o", "-MF", "-MT", "-MQ"}, a.Name)
		if namesFile && isPlainWord(a.Value) {
			placeholder := placeholderFile + strconv.Itoa(len(names)) + filepath.Ext(a.Value)
			words[len(words)-1], names[placeholder] = placeholder, a.Value
		}
		replaced = append(replaced, words...)
	}
	return replaced, names, sources == 1 && slices.Contains(args, "-c")
}

// isPlainWord is true for a name that passes unchanged through hipcc and the shell that it starts.
func isPlainWord(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"
	return name != "" && name[0] != '-' && !strings.Contains(name, "--") && strings.Trim(name, plain) == ""
}

// isPredictable is false where hipcc may do more than call its own clang with arguments that follow from
// the key. It hands its command to a shell, which expands variables, and these variables put another
// program in clang's place.
func isPredictable(args, env []string) bool {
	expands := func(text string) bool { return strings.ContainsAny(text, "$`~") }
	return !slices.ContainsFunc(args, expands) && !slices.ContainsFunc(driverVariables(env), expands) &&
		!anyHasPrefix(env, "HIP_CLANG_PATH=", "HIP_CLANG_LAUNCHER=", "HIP_ROCCLR_HOME=", "HIP_PLATFORM=n")
}
