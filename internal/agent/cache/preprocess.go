package cache

import (
	"crypto/sha256"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// preprocessed describes a source after the preprocessor, under one set of macro definitions.
type preprocessed struct {
	// hash covers the text, the diagnostics and the inputs. It is empty if equal text might still compile differently.
	hash string
	// movable says that the program does not hold the path of the cell's folder, as it can through __FILE__.
	movable bool
}

// preprocess runs the preprocessor with these definitions, once. It is needed only where equal files do not
// prove an equal result: when another cell's definitions differ, or an argument holds the cell's own folder.
func (k *compile) preprocess(defines []string) *preprocessed {
	name := hashOf(defines...)
	if k.preprocessed == nil {
		k.preprocessed = map[string]*preprocessed{}
	}
	if k.preprocessed[name] == nil {
		k.preprocessed[name] = k.runPreprocessor(defines)
	}
	return k.preprocessed[name]
}

func (k *compile) runPreprocessor(defines []string) *preprocessed {
	p := k.process
	if !slices.ContainsFunc(k.sources, func(source string) bool { return slices.Contains(p.args, source) }) {
		return &preprocessed{movable: true}
	}
	p.args = append(withoutOutputs(k.otherArgs), "-E", "-dD")
	for _, define := range defines {
		p.args = append(p.args, k.unmark(define))
	}
	printed, seen, err := k.execute(p, true, false)
	if err != nil || len(printed.stdout) == 0 {
		return &preprocessed{}
	}
	code, provable, movable := readPreprocessed(k.mark(string(printed.stdout)))
	found := &preprocessed{movable: movable}
	if inputs, ok := k.inputsOf(seen); ok && provable {
		found.hash = hashOf(code, k.mark(string(printed.stderr)), k.mark(formatInputs(inputs)), k.files.hashInputs(inputs, k.markers))
	}
	return found
}

// withoutOutputs drops the options that say what to make and where to put it.
func withoutOutputs(args []string) []string {
	isGCCJob := strings.HasPrefix(filepath.Base(args[0]), "cc1")
	kept := args[:1:1]
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-o", "-MF", "-MT", "-MQ", "-dependency-file"}, arg), isGCCJob && (arg == "-MD" || arg == "-MMD"):
			i++
		case arg != "-c" && arg != "-S" && !hasPrefix(arg, "-o", "-M", "-Wp,-M", "-emit-"):
			kept = append(kept, arg)
		}
	}
	return kept
}

// readPreprocessed hashes the output of -E -dD, without its macro definitions. The preprocessor does not
// expand the macros in most pragmas, such as "#pragma unroll N", so the definitions of those are hashed.
func readPreprocessed(text string) (codeHash string, provable, movable bool) {
	hash := sha256.New()
	// A macro's earlier definitions are kept, since #pragma pop_macro may restore one without a trace in the output.
	macros := map[string]string{}
	inPreamble := false
	provable, movable = true, true
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "#define "):
			definition := line[len("#define "):]
			macros[definition[:max(0, strings.IndexAny(definition, " (\n"))]] += definition
			line = "\n"
		case strings.HasPrefix(line, "#undef "):
			macros[strings.TrimSpace(line[len("#undef "):])] += line
			line = "\n"
		case strings.HasPrefix(line, "# "):
			inPreamble = strings.Contains(line, `"<command`) || strings.Contains(line, `"<built-in>"`)
		case strings.HasPrefix(strings.TrimLeft(line, " \t"), "#pragma "):
			line = withDefinitions(line, macros, map[string]bool{})
			provable = provable && !strings.Contains(line, "##")
			fallthrough
		default:
			movable = movable && !holdsFolderMarker(line) && !strings.Contains(line, "__builtin_FILE") && !strings.Contains(line, "__builtin_source_location")
		}
		if !inPreamble {
			hash.Write([]byte(line))
		}
	}
	return string(hash.Sum(nil)), provable, movable
}

// withDefinitions appends to a text the definitions of all the macros that it can lead to.
func withDefinitions(text string, macros map[string]string, done map[string]bool) string {
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if definition, ok := macros[name]; ok && !done[name] {
			done[name] = true
			text += withDefinitions(definition, macros, done)
		}
	}
	return text
}
