package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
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
		i := slices.Index(keys, e.Key.Value)
		if i < 0 {
			return e.Key.Unknown("key", keys)
		}
		if !e.Value.null {
			if err := decode(e.Value, fields[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Text is a scalar as it was typed. The zero value is an absent one.
type Text struct {
	Value string
	At    Place
}

func (t *Text) decode(n *node) error {
	if n.kind != yaml.ScalarNode {
		return n.mismatch("one value (in quotes, if it holds brackets, braces or a colon)")
	}
	if n.key == "match" || n.key == "regex" {
		n.warnIfCutShort()
	}
	*t = Text{n.scalar, n.at}
	return nil
}

// Unknown returns the error for a value that is not one of valid, with a suggestion.
func (t Text) Unknown(what string, valid []string) error {
	return t.At.Errorf("unknown %s %.200q%s", what, t.Value, typo.Choices(t.Value, valid))
}

// OneOf returns the valid word that t spells in any case, or the first one if t is absent.
func (t Text) OneOf(key string, valid []string) (string, error) {
	if t.Value == "" {
		return valid[0], nil
	}
	if word := strings.ToLower(t.Value); slices.Contains(valid, word) {
		return word, nil
	}
	return "", t.At.Errorf("%s is one of %s, not %.80q%s",
		key, strings.Join(valid, ", "), t.Value, typo.Suggestion(t.Value, valid))
}

// List is a sequence, or one value in its place.
type List[T any] struct {
	Items []T
	At    Place
}

func (l *List[T]) decode(n *node) error {
	l.At = n.at
	for _, child := range n.asList() {
		if child.null && child.scalar == "" {
			continue
		}
		var item T
		if err := decode(child, reflect.ValueOf(&item).Elem()); err != nil {
			return err
		}
		l.Items = append(l.Items, item)
	}
	return nil
}

// Given reports whether the file has the key, even with an empty list.
func (l List[T]) Given() bool { return l.At != Place{} }

// AtMost refuses a list that is longer than limit.
func (l List[T]) AtMost(limit int, key string) error {
	if len(l.Items) > limit {
		return l.At.Errorf("%s has %d entries; the limit is %d", key, len(l.Items), limit)
	}
	return nil
}

// Table is a mapping whose keys the user chooses, in their order.
type Table[T any] struct {
	Entries []Entry[T]
	At      Place
}

func (t *Table[T]) decode(n *node) error {
	if n.kind != yaml.MappingNode {
		return n.mismatch(`keys with values, such as "name: value"`)
	}
	t.At = n.at
	for _, e := range n.entries {
		var value T
		if err := decode(e.Value, reflect.ValueOf(&value).Elem()); err != nil {
			return err
		}
		t.Entries = append(t.Entries, Entry[T]{e.Key, value})
	}
	return nil
}

// Boolean is true or false, also as yes, no, on or off.
type Boolean bool

func (b *Boolean) decode(n *node) error {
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

// Count is a whole number from 1 to limit.
type Count struct{ Value, limit int }

func (c *Count) decode(n *node) error {
	value, err := strconv.Atoi(n.scalar)
	if err != nil || value < 1 || value > c.limit {
		return n.mismatch("a whole number from 1 to " + strconv.Itoa(c.limit))
	}
	c.Value = value
	return nil
}

// Duration is a time with its unit. It is 0 for 0, none and off.
type Duration time.Duration

func (d *Duration) decode(n *node) error {
	typed := strings.ToLower(strings.ReplaceAll(n.scalar, " ", ""))
	if typed == "none" || typed == "off" {
		typed = "0"
	}
	value, err := time.ParseDuration(typed)
	if err != nil || value < 0 {
		return n.mismatch("a duration with a unit, such as 90s, 60m or 1h30m")
	}
	*d = Duration(value)
	return nil
}

// Values returns the texts without their places.
func Values(texts []Text) []string {
	var values []string
	for _, t := range texts {
		values = append(values, t.Value)
	}
	return values
}

// maxNameWords is the most words in a name, such as "AMD Radeon RX 7900 XTX".
const maxNameWords = 6

// Split splits texts at commas, semicolons and spaces. A name for which isName is true stays whole, even
// if it has those characters. isName may be nil.
func Split(texts []Text, isName func(string) bool) []Text {
	if isName == nil {
		isName = func(string) bool { return false }
	}
	var parts []Text
	for _, t := range texts {
		if isName(t.Value) {
			parts = append(parts, t)
			continue
		}
		for piece := range strings.FieldsFuncSeq(t.Value, func(r rune) bool { return r == ',' || r == ';' }) {
			for words := strings.Fields(piece); len(words) > 0; {
				n := min(len(words), maxNameWords)
				for n > 1 && !isName(strings.Join(words[:n], " ")) {
					n--
				}
				parts = append(parts, Text{strings.Join(words[:n], " "), t.At})
				words = words[n:]
			}
		}
	}
	return parts
}
