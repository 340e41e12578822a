package config

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v3"
)

// A single text with a quote or a second option in it is a command line.
var commandLine = regexp.MustCompile(`\s-|["']|^-\w\s`)

// Argument is one argument of a command.
type Argument struct {
	Text
	// Expand says that it was written as {expand: ...}, so a step's variables are put into it.
	Expand bool
}

// expansion is how an argument with variables is written.
type expansion struct {
	Expand Text `json:"expand" doc:"An argument into which the cell's variables are put, such as $GFX."`
}

func (a *Argument) decode(n *node) error {
	if n.kind != yaml.MappingNode {
		return a.Text.decode(n)
	}
	var e expansion
	if err := decodeFields(n, reflect.ValueOf(&e).Elem()); err != nil {
		return err
	}
	if e.Expand.Value == "" {
		return n.at.Errorf("%s: expand needs an argument, such as \"-DARCH=$GFX\"", n.key)
	}
	*a = Argument{e.Expand, true}
	return nil
}

// Arguments is a list of a command's arguments, or one text that holds them as a shell would split
// it. Empty arguments are left out.
type Arguments struct{ List[Argument] }

func (a *Arguments) decode(n *node) error {
	if n.kind == yaml.ScalarNode && commandLine.MatchString(n.scalar) {
		words, err := shellquote.Split(n.scalar)
		if err != nil {
			return n.mismatch("arguments whose quotes are closed")
		}
		a.At = n.at
		for _, word := range words {
			a.Items = append(a.Items, Argument{Text: Text{word, n.at}})
		}
	} else if err := a.List.decode(n); err != nil {
		return err
	}
	a.Items = slices.DeleteFunc(a.Items, func(arg Argument) bool { return arg.Value == "" })
	return nil
}

// Values are the arguments as they were typed.
func (a Arguments) Values() []string {
	var values []string
	for _, arg := range a.Items {
		values = append(values, arg.Value)
	}
	return values
}
