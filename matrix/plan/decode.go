package plan

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/ui/typo"
)

// decoder is a type of the configuration that reads itself from YAML.
type decoder interface{ decode(n *node) error }

// decode fills a decoder, or else a struct by the json tags of its fields. A key whose value is
// null counts as absent.
func decode(n *node, into reflect.Value) error {
	if d, ok := into.Addr().Interface().(decoder); ok {
		return d.decode(n)
	}
	return decodeFields(n, into)
}

func decodeFields(n *node, into reflect.Value) error {
	var keys []string
	var fields []reflect.Value
	for field, value := range into.Fields() {
		if key := field.Tag.Get("json"); key != "" {
			keys, fields = append(keys, key), append(fields, value)
		}
	}
	if n.kind != yaml.MappingNode {
		return n.mismatch("keys with values, such as \"" + keys[0] + ": ...\"")
	}
	for _, e := range n.entries {
		i := slices.Index(keys, e.key.value)
		if i < 0 {
			return e.key.unknown("key", keys)
		}
		if !e.value.null {
			if err := decode(e.value, fields[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// text is a scalar as it was typed. The zero value is an absent one.
type text struct {
	value string
	at    place
}

func (t *text) decode(n *node) error {
	if n.kind != yaml.ScalarNode {
		return n.mismatch("one value (in quotes, if it holds brackets, braces or a colon)")
	}
	*t = text{n.scalar, n.at}
	return nil
}

func (t text) unknown(what string, valid []string) error {
	return t.at.errorf("unknown %s %.200q; did you mean %q?", what, t.value, typo.Nearest(t.value, valid))
}

// oneOf returns the valid word that t spells in any case, or the first one if t is absent.
func (t text) oneOf(key string, valid []string) (string, error) {
	if t.value == "" {
		return valid[0], nil
	}
	if word := strings.ToLower(t.value); slices.Contains(valid, word) {
		return word, nil
	}
	return "", t.at.errorf("%s is one of %s, not %.80q; did you mean %q?",
		key, strings.Join(valid, ", "), t.value, typo.Nearest(t.value, valid))
}

// list is a sequence, or one value in its place.
type list[T any] struct {
	items []T
	at    place
}

func (l *list[T]) decode(n *node) error {
	l.at = n.at
	for _, child := range n.asList() {
		if child.null && child.scalar == "" {
			continue
		}
		var item T
		if err := decode(child, reflect.ValueOf(&item).Elem()); err != nil {
			return err
		}
		l.items = append(l.items, item)
	}
	return nil
}

func (l list[T]) given() bool { return l.at != place{} }

func (l list[T]) atMost(limit int, key string) error {
	if len(l.items) > limit {
		return l.at.errorf("%s has %d entries; the limit is %d", key, len(l.items), limit)
	}
	return nil
}

// table is a mapping whose keys the user chooses, in their order.
type table[T any] struct {
	entries []entry[T]
	at      place
}

func (t *table[T]) decode(n *node) error {
	if n.kind != yaml.MappingNode {
		return n.mismatch(`keys with values, such as "name: value"`)
	}
	t.at = n.at
	for _, e := range n.entries {
		var value T
		if err := decode(e.value, reflect.ValueOf(&value).Elem()); err != nil {
			return err
		}
		t.entries = append(t.entries, entry[T]{e.key, value})
	}
	return nil
}

// script is shell code: one text, or a list of its lines.
type script string

func (s *script) decode(n *node) error {
	var lines list[text]
	if err := lines.decode(n); err != nil {
		return err
	}
	code := strings.Join(valuesOf(lines.items), "\n")
	if len(code) > maxValue {
		return n.at.errorf("%s is longer than the limit of %d bytes; move it to a script", n.key, maxValue)
	}
	if strings.TrimSpace(code) != "" {
		*s = script(code)
	}
	return nil
}

type boolean bool

func (b *boolean) decode(n *node) error {
	switch strings.ToLower(n.scalar) {
	case "true", "yes", "on":
		*b = true
	case "false", "no", "off":
		*b = false
	default:
		return n.mismatch("true or false")
	}
	return nil
}

// count is a decimal number from 1 up to the limit that it is made with.
type count struct{ value, limit int }

func (c *count) decode(n *node) error {
	value, err := strconv.Atoi(n.scalar)
	if err != nil || value < 1 || value > c.limit {
		return n.mismatch("a whole number from 1 to " + strconv.Itoa(c.limit))
	}
	c.value = value
	return nil
}

type duration time.Duration

func (d *duration) decode(n *node) error {
	typed := strings.ToLower(strings.ReplaceAll(n.scalar, " ", ""))
	if typed == "none" {
		typed = "0"
	}
	value, err := time.ParseDuration(typed)
	if err != nil || value < 0 {
		return n.mismatch("a duration with a unit, such as 90s, 60m or 1h30m")
	}
	*d = duration(value)
	return nil
}

func valuesOf(texts []text) []string {
	var values []string
	for _, t := range texts {
		values = append(values, t.value)
	}
	return values
}

// No name of a product has more words than this.
const longestName = 6

// split takes apart lists as people type them, with commas, semicolons or spaces. A name that
// isName knows is kept whole, whatever it holds; isName may be nil.
func split(texts []text, isName func(string) bool) []text {
	if isName == nil {
		isName = func(string) bool { return false }
	}
	var parts []text
	for _, t := range texts {
		if isName(t.value) {
			parts = append(parts, t)
			continue
		}
		for piece := range strings.FieldsFuncSeq(t.value, func(r rune) bool { return r == ',' || r == ';' }) {
			for words := strings.Fields(piece); len(words) > 0; {
				n := min(len(words), longestName)
				for n > 1 && !isName(strings.Join(words[:n], " ")) {
					n--
				}
				parts = append(parts, text{strings.Join(words[:n], " "), t.at})
				words = words[n:]
			}
		}
	}
	return parts
}
