// Package yamltext writes values for YAML files that are otherwise put together by hand, with their comments.
package yamltext

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// List is a list of strings on one line, such as [a, 'b: c'].
func List(items []string) string {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(item, "?")}
		// Only double quotes keep a line break on one line.
		if strings.ContainsFunc(item, func(r rune) bool { return !unicode.IsPrint(r) }) {
			node.Style = yaml.DoubleQuotedStyle
		}
		list.Content = append(list.Content, node)
	}
	text, _ := yaml.Marshal(&list) // Valid strings always encode.
	return strings.TrimSpace(string(text))
}

// Scalar is a string on one line, with quotes if it needs them in a block or in a list.
func Scalar(text string) string {
	list := List([]string{text})
	return list[len("[") : len(list)-len("]")]
}
