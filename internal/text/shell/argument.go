package shell

import (
	"fmt"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	// expansion matches the forms of a variable that an Argument may hold, and any other $ by itself.
	expansion   = regexp.MustCompile(`\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:\^\^|,,|#\w+|:-[\w./+-]*)?\})?`)
	plainPrefix = regexp.MustCompile(`^[\w:-]+=`)
)

// Argument is one argument of a command.
type Argument struct {
	Text string
	// Expand says that the shell puts variables into Text. Otherwise it is literal.
	Expand bool
}

// Literal is an argument that reaches the program as it is.
func Literal(text string) Argument { return Argument{Text: text} }

// Expanded is an argument into which the shell puts variables.
func Expanded(text string) Argument { return Argument{Text: text, Expand: true} }

// Variables returns the names of the variables that the argument uses. It refuses any other use of $.
func (a Argument) Variables() ([]string, error) {
	if !a.Expand {
		return nil, nil
	}
	var names []string
	for _, m := range expansion.FindAllStringSubmatch(a.Text, -1) {
		if m[0] == "$" {
			return nil, fmt.Errorf("%.200q holds a $ that is none of $NAME, ${NAME}, ${NAME^^}, ${NAME,,}, ${NAME#prefix}, ${NAME:-default} and $$", a.Text)
		}
		if m[0] != "$$" {
			names = append(names, m[1]+m[2])
		}
	}
	return names, nil
}

// With returns the text with its variables replaced by values, or by Unknown where values has none.
func (a Argument) With(values map[string]string) string {
	if !a.Expand {
		return a.Text
	}
	return expansion.ReplaceAllStringFunc(a.Text, func(found string) string {
		m := expansion.FindStringSubmatch(found)
		if value, known := values[m[1]+m[2]]; known {
			return value
		}
		return Unknown
	})
}

// String is the argument as one word of shell code, in which nothing but its variables is expanded.
func (a Argument) String() string {
	if !a.Expand {
		return shellescape.Quote(a.Text)
	}
	prefix := plainPrefix.FindString(a.Text)
	rest := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(a.Text[len(prefix):])
	return prefix + `"` + expansion.ReplaceAllStringFunc(rest, func(found string) string {
		if found == "$" || found == "$$" {
			return `\$`
		}
		return found
	}) + `"`
}

// Line is a command line: variables for the command, the command itself as shell code, and its arguments.
func Line(variables []Argument, command string, args ...Argument) string {
	var words []string
	for _, v := range variables {
		words = append(words, v.String())
	}
	words = append(words, command)
	for _, arg := range args {
		words = append(words, arg.String())
	}
	return strings.Join(words, " ")
}
