package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Place is where a value was typed: a line of a file, or a flag.
type Place struct {
	Source string
	// Line is 0 for a flag, and for a file as a whole.
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Source
	}
	return fmt.Sprintf("%s:%d", p.Source, p.Line)
}

// Errorf returns an error that starts with the place. It is one line that is safe to print, whatever
// was typed. A long message is shortened in the middle, since the advice is at its end.
func (p Place) Errorf(format string, args ...any) error {
	const maxLength = 500
	return fmt.Errorf("%s: %s", p, words.CutName(words.Line(fmt.Sprintf(format, args...)), maxLength))
}

// LastOf returns the place that is furthest down the file.
func LastOf(places ...Place) Place {
	return slices.MaxFunc(places, func(a, b Place) int { return a.Line - b.Line })
}

// node is a YAML value with aliases and merge keys resolved. A scalar stays the text that was
// typed, so that 7.10 is not 7.1.
type node struct {
	kind yaml.Kind
	at   Place
	// key is the nearest key above, for messages.
	key     string
	scalar  string
	null    bool
	items   []*node
	entries []Entry[*node]

	style yaml.Style
	// source is the file from where the value starts, and negated says that it starts with "! ".
	source  []rune
	negated bool
	// notes collects the warnings of the whole file.
	notes *[]string
}

// Entry is one key of a mapping, with its value.
type Entry[T any] struct {
	Key   Text
	Value T
}

// parseYAML returns a null node for a file that holds nothing.
func parseYAML(file string, data []byte, notes *[]string) (*node, error) {
	documents, err := parseDocuments(data)
	if err != nil {
		return nil, syntaxError(file, data, err)
	}
	switch len(documents) {
	case 0:
		return &node{kind: yaml.ScalarNode, null: true}, nil
	case 1:
		r := resolver{file: file, source: newSource(data), notes: notes, budget: maxCopiedSize}
		return r.resolve(documents[0], "the configuration", 0)
	default:
		return nil, Place{file, documents[1].Line}.Errorf("a second YAML document starts here; remove the --- above it")
	}
}

// parseDocuments leaves out empty documents.
func parseDocuments(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, root)
		}
	}
}

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxError finds the line of a syntax error: it searches for the shortest start of the file that
// gives the same error. The parser's own line number is often missing, or that of the enclosing block.
func syntaxError(file string, data []byte, err error) error {
	lines := bytes.SplitAfter(data, []byte("\n"))
	bad := sort.Search(len(lines)-1, func(last int) bool {
		_, earlier := parseDocuments(bytes.Join(lines[:last+1], nil))
		return earlier != nil && earlier.Error() == err.Error()
	})
	line := string(lines[bad])
	problem := parserPrefix.ReplaceAllString(err.Error(), "")
	hint := "check the indentation, and put quotes around a value with special characters"
	if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
		hint = "indent with spaces, not tabs"
	}
	// YAML takes a no-break space for a letter, and often fails only on the next line.
	if i := slices.IndexFunc(lines[max(bad-1, 0):bad+1], func(l []byte) bool { return bytes.ContainsRune(l, '\u00a0') }); i >= 0 {
		hint = fmt.Sprintf("replace the no-break space on line %d with an ordinary one", max(bad-1, 0)+i+1)
	}
	return Place{file, bad + 1}.Errorf("invalid YAML in %.80q: %.200s; %s", strings.TrimSpace(line), problem, hint)
}

// resolver turns yaml.Nodes into nodes, and copies what aliases refer to. budget limits those copies, in bytes.
type resolver struct {
	file   string
	source source
	notes  *[]string
	budget int
	// aliases counts those that lead to the value being resolved.
	aliases int
}

func (r *resolver) resolve(y *yaml.Node, key string, depth int) (*node, error) {
	at := Place{r.file, y.Line}
	if r.aliases > 0 {
		r.budget -= copiedValueCost + len(y.Value)
	}
	if r.budget < 0 {
		return nil, at.Errorf("aliases expand the configuration by more than the limit of %d MiB", maxCopiedSize>>20)
	}
	if depth > maxDepth {
		return nil, at.Errorf("%s is nested more than %d deep, or holds an alias of itself", key, maxDepth)
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		return nil, at.Errorf("YAML takes %q for a tag; put the value in quotes", y.Tag)
	}
	if strings.ContainsAny(y.Value, "\x00"+string(utf8.RuneError)) {
		return nil, at.Errorf("%.80q holds bytes that are not text; save the file as UTF-8", y.Value)
	}
	n := &node{kind: y.Kind, at: at, key: key, scalar: y.Value, null: y.Tag == "!!null", style: y.Style, source: r.source.from(y), notes: r.notes}
	// A block list or mapping starts where its first item does, whose "! " is not its own.
	n.negated = startsNegated(n.source) && (y.Kind == yaml.ScalarNode || y.Style&yaml.FlowStyle != 0)
	if n.negated && n.plain() {
		space := slices.IndexFunc(n.source[1:], func(r rune) bool { return r != ' ' && r != '\t' })
		n.scalar, n.null = strings.TrimSpace(string(n.source[:1+max(space, 0)])+n.scalar), false
	}
	switch y.Kind {
	case yaml.AliasNode:
		r.aliases++
		defer func() { r.aliases-- }()
		return r.resolve(y.Alias, key, depth+1)
	case yaml.MappingNode:
		return n, r.resolveEntries(n, y.Content, depth+1)
	}
	for _, child := range y.Content {
		item, err := r.resolve(child, key, depth+1)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	return n, nil
}

func (r *resolver) resolveEntries(n *node, keysAndValues []*yaml.Node, depth int) error {
	seen := map[string]Place{}
	var merged []*node
	for i := 0; i < len(keysAndValues); i += 2 {
		key, err := r.resolve(keysAndValues[i], n.key, depth)
		if err != nil {
			return err
		}
		if key.kind != yaml.ScalarNode {
			return key.at.Errorf("a key in %s is not a plain name; put quotes around a value that holds braces", n.key)
		}
		value, err := r.resolve(keysAndValues[i+1], key.scalar, depth)
		if err != nil {
			return err
		}
		if keysAndValues[i].Tag == "!!merge" {
			merged = append(merged, value.asList()...)
			continue
		}
		if first, ok := seen[key.scalar]; ok {
			return key.at.Errorf("duplicate key %q, first on line %d", key.scalar, first.Line)
		}
		seen[key.scalar] = key.at
		n.entries = append(n.entries, Entry[*node]{Text{key.scalar, key.at}, value})
	}
	for _, mapping := range merged {
		if mapping.kind != yaml.MappingNode {
			return mapping.mismatch("a mapping to merge")
		}
		for _, e := range mapping.entries {
			if _, ok := seen[e.Key.Value]; !ok {
				seen[e.Key.Value] = e.Key.At
				n.entries = append(n.entries, e)
			}
		}
	}
	return nil
}

// asList lets one value stand in place of a list.
func (n *node) asList() []*node {
	if n.kind == yaml.SequenceNode {
		return n.items
	}
	return []*node{n}
}

// mismatch is the error for a value of the wrong form.
func (n *node) mismatch(want string) error {
	found := fmt.Sprintf("%.80q", n.scalar)
	switch {
	case n.kind == yaml.SequenceNode:
		found = "a list"
	case len(n.entries) > 0:
		found = fmt.Sprintf("a mapping with the key %.80q", n.entries[0].Key.Value)
	case n.kind == yaml.MappingNode:
		found = "a mapping"
	}
	return n.at.Errorf("%s: expected %s, found %s", n.key, want, found)
}
