package config

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// A single text with a quote or a second option in it is a command line.
var commandLine = regexp.MustCompile(`\s-|["']|^-\w\s`)

// argument is an item of Arguments: a text, or {expand: text} to have a step's variables put into it.
type argument struct {
	shell.Argument
	at Place
}

// expansion is how an argument with variables is written.
type expansion struct {
	Expand Text `json:"expand" doc:"An argument into which the cell's variables are put, such as $GFX."`
}

func (a *argument) decode(n *node) error {
	if n.kind != yaml.MappingNode {
		var text Text
		err := text.decode(n)
		a.Text = text.Value
		return err
	}
	var e expansion
	if err := decodeFields(n, reflect.ValueOf(&e).Elem()); err != nil {
		return err
	}
	if e.Expand.Value == "" {
		return n.at.Errorf("%s: expand needs an argument, such as \"-DARCH=$GFX\"", n.key)
	}
	*a = argument{shell.Expanded(e.Expand.Value), e.Expand.At}
	return nil
}

// Arguments is a list of a command's arguments, or one text that holds them as a shell would split
// it. Empty arguments are left out.
type Arguments struct{ List[argument] }

func (a *Arguments) decode(n *node) error {
	if n.kind == yaml.ScalarNode && commandLine.MatchString(n.scalar) {
		words, err := shellquote.Split(n.scalar)
		if err != nil {
			return n.mismatch("arguments whose quotes are closed")
		}
		a.At = n.at
		for _, word := range words {
			a.Items = append(a.Items, argument{Argument: shell.Argument{Text: word}})
		}
	} else if err := a.List.decode(n); err != nil {
		return err
	}
	a.Items = slices.DeleteFunc(a.Items, func(arg argument) bool { return arg.Text == "" })
	return nil
}

// Values returns the arguments.
func (a Arguments) Values() []shell.Argument {
	var values []shell.Argument
	for _, arg := range a.Items {
		values = append(values, arg.Argument)
	}
	return values
}

// Check returns an error for an argument that cannot be expanded. Only arguments that a build uses need it.
func (a Arguments) Check() error {
	for _, arg := range a.Items {
		if _, err := arg.Variables(); err != nil {
			return arg.at.Errorf("expand: %v", err)
		}
	}
	return nil
}
