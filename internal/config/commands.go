package config

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

// YAML and the shell give meanings to the same characters. This file restores what YAML would
// silently take from a command that is written without quotes.

var (
	// YAML reads `[ -f x ]` as a list with one item, and `[[ -f x ]]` as a list in a list.
	testCommand = regexp.MustCompile(`^(\[\[ .* \]\]|\[ +(! +)?(-[a-zA-Z] [^,]*|[^\s,]+ +(!?==?|-[a-z]{2}) +[^\s,]+) +\])(\s+#.*)?$`)
	// A line that ends with openEnd, or starts with openStart, is plainly part of a longer command.
	openEnd   = regexp.MustCompile(`([\\&|;({]|\b(do|then|else))$`)
	openStart = regexp.MustCompile(`^([-&|<>"'$)}]|\w+=\S*$)`)
)

// commands returns the items of a step as they were typed.
func commands(n *node) ([]string, error) {
	nodes := n.asList()
	if isTest(n) {
		nodes = []*node{n}
	}
	var items []string
	for i, item := range nodes {
		switch {
		case item.null && item.scalar == "":
			continue
		case isTest(item), item.negated && item.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && n.style&yaml.FlowStyle == 0:
			items = append(items, item.firstLine())
			continue
		case item.negated && !item.plain():
			return nil, item.at.Errorf("%s: YAML takes the ! for a tag; put the whole command in quotes", n.key)
		case item.kind != yaml.ScalarNode:
			return nil, item.mismatch("one value (in quotes, if it holds brackets, braces or a colon)")
		}
		if i > 0 && n.style&yaml.FlowStyle != 0 {
			warnOfComma(nodes[i-1], item)
		}
		items = append(items, command(item))
	}
	if n.negated && n.kind == yaml.SequenceNode && !isTest(n) {
		return nil, n.at.Errorf("%s: YAML takes the ! for a tag; put it inside the item that it negates", n.key)
	}
	return items, nil
}

func isTest(n *node) bool {
	return n.kind == yaml.SequenceNode && n.style&yaml.FlowStyle != 0 && len(n.items) == 1 &&
		testCommand.MatchString(strings.TrimLeft(n.firstLine(), "! "))
}

// command returns one item as it was typed, with the line continuations and the # that YAML dropped.
func command(n *node) string {
	if !n.plain() {
		return n.scalar
	}
	// Walk along the value and the lines that it was typed on, since YAML has joined those with spaces.
	var code strings.Builder
	rest, previous := n.scalar, ""
	for line := range n.lines() {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if previous != "" {
			separator := rest[:len(rest)-len(strings.TrimLeft(rest, " \n"))]
			rest = rest[len(separator):]
			if separator == " " && strings.HasSuffix(previous, `\`) {
				separator = "\n"
			} else if separator == " " && !openEnd.MatchString(previous) && !openStart.MatchString(line) {
				n.warn("YAML joins the lines of %s into one command; for several commands, write `%[1]s: |` or a list", n.key)
			}
			code.WriteString(separator)
		}
		if after, isLast := strings.CutPrefix(line, rest); isLast {
			code.WriteString(rest)
			// YAML ends the value at " #" even inside quotes. The shell knows a real comment by itself.
			if strings.HasPrefix(strings.TrimSpace(after), "#") && !isComplete(code.String()) {
				code.WriteString(after)
			}
			return code.String()
		}
		var matches bool
		if rest, matches = strings.CutPrefix(rest, line); !matches {
			break
		}
		code.WriteString(line)
		previous = line
	}
	return n.scalar
}

func isComplete(code string) bool {
	// The parser recurses as deep as the code nests, and longer code is refused anyway.
	_, err := syntax.NewParser().Parse(strings.NewReader(code[:min(len(code), maxValue)]), "")
	return err == nil
}

// warnOfComma is for `[hipcc -Wl,-z,now a.hip]`, which YAML reads as three items.
func warnOfComma(before, after *node) {
	if before.plain() && after.plain() && strings.Contains(before.scalar, " ") &&
		len(before.source)-len(after.source) == utf8.RuneCountInString(before.scalar)+len(",") {
		after.warn("YAML starts a new item of %s at the comma before %.40q; if it is one command, put it in quotes", after.key, after.scalar)
	}
}
