package cmake

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// truth is ordered so that AND is min and OR is max.
type truth int

const (
	no truth = iota
	perhaps
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

var (
	comparison = regexp.MustCompile(`^((STR|VERSION_|PATH_)?(EQUAL|LESS|GREATER)(_EQUAL)?|MATCHES|IN_LIST|IS_NEWER_THAN)$`)
	wholeName  = regexp.MustCompile(`^\$\{(\w+)\}$`)
	digits     = regexp.MustCompile(`\d+`)
)

// IsOff reports whether CMake takes a value for false.
func IsOff(value string) bool {
	switch strings.ToUpper(value) {
	case "", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND":
		return true
	}
	return strings.HasSuffix(value, "-NOTFOUND")
}

func isOn(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return !IsOff(value) && (err == nil || slices.Contains([]string{"ON", "YES", "TRUE", "Y"}, strings.ToUpper(value)))
}

// operand is a word of a condition. from names the variable, if the word was written as ${NAME}.
type operand struct {
	text, from string
	quoted     bool
}

type condition struct {
	*simulation
	rest []operand
}

func (r *simulation) test(args []argument) truth {
	c := condition{simulation: r}
	for _, arg := range args {
		from := ""
		if m := wholeName.FindStringSubmatch(arg.text); m != nil {
			from = m[1]
		}
		values := r.value(arg)
		if len(values) == 0 && from != "" {
			values, arg.quoted = []string{""}, true
		}
		for _, value := range values {
			c.rest = append(c.rest, operand{value, from, arg.quoted})
		}
	}
	result := c.junction(0)
	if len(c.rest) > 0 {
		return perhaps
	}
	return result
}

func (c *condition) accept(word string) bool {
	if len(c.rest) == 0 || c.rest[0].quoted || c.rest[0].text != word {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *condition) next() operand {
	if len(c.rest) == 0 {
		return operand{quoted: true}
	}
	first := c.rest[0]
	c.rest = c.rest[1:]
	return first
}

// junction reads from left to right: in CMake, AND does not bind closer than OR.
func (c *condition) junction(depth int) truth {
	for result := c.term(depth); ; {
		switch {
		case c.accept("AND"):
			result = min(result, c.term(depth))
		case c.accept("OR"):
			result = max(result, c.term(depth))
		default:
			return result
		}
	}
}

func (c *condition) term(depth int) truth {
	switch {
	case depth > maxNesting:
		return perhaps
	case c.accept("NOT"):
		return yes - c.term(depth+1)
	case c.accept("("):
		defer c.accept(")")
		return c.junction(depth + 1)
	case c.accept("DEFINED"):
		return c.defined(strings.TrimSuffix(strings.Replace(c.next().text, "CACHE{", "", 1), "}"))
	case c.accept("EXISTS"), c.accept("IS_DIRECTORY"):
		return c.exists(c.next().text)
	case c.accept("COMMAND"):
		return max(perhaps, truthOf(c.procedures[strings.ToLower(c.next().text)] != nil))
	case c.accept("TARGET"):
		name := c.next().text
		if strings.Contains(name, "::") {
			return perhaps
		}
		return truthOf(c.targets[name] != nil)
	case c.accept("IS_ABSOLUTE"):
		return truthOf(strings.HasPrefix(c.next().text, "/"))
	case c.accept("POLICY"):
		c.next()
		return yes
	}
	left := c.next()
	if len(c.rest) > 0 && !c.rest[0].quoted && comparison.MatchString(c.rest[0].text) {
		return c.compare(left, c.next().text, c.next())
	}
	return c.single(left)
}

func (c *condition) defined(name string) truth {
	if strings.HasPrefix(name, "ENV{") {
		name += "}"
	}
	value, defined := c.lookup(name)
	if !defined {
		c.noteTest(name)
	}
	if isUnknown(value) {
		return perhaps
	}
	return truthOf(defined)
}

func (c *condition) single(o operand) truth {
	switch {
	case isUnknown(o.text):
		return perhaps
	case o.quoted || isOn(o.text) || IsOff(o.text):
		c.noteTest(o.from)
		return truthOf(isOn(o.text))
	}
	c.noteTest(o.text)
	value := c.get(o.text)
	if isUnknown(value) {
		return perhaps
	}
	return truthOf(!IsOff(value))
}

// resolve takes a word without quotes for the name of a variable, if there is one.
func (c *condition) resolve(o operand) string {
	if value, defined := c.lookup(o.text); defined && !o.quoted && !isUnknown(o.text) {
		return value
	}
	return o.text
}

func (c *condition) compare(left operand, operator string, right operand) truth {
	a, b := c.resolve(left), c.resolve(right)
	name := cmp.Or(left.from, left.text)
	switch operator {
	case "IN_LIST":
		list := items(c.get(right.text))
		c.noteValues(name, list...)
		c.noteValues(right.text, a)
		if !isUnknown(a) && slices.Contains(list, a) {
			return yes
		}
		return min(perhaps, truthOf(isUnknown(a) || slices.ContainsFunc(list, isUnknown)))
	case "MATCHES":
		c.noteValues(name, identifier.FindAllString(right.text, -1)...)
		return c.matches(a, right.text)
	}
	c.noteValues(name, b)
	c.noteValues(right.from, a)
	if isUnknown(a+b) || operator == "IS_NEWER_THAN" {
		return perhaps
	}
	order := strings.Compare(a, b)
	if !strings.HasPrefix(operator, "STR") && !strings.HasPrefix(operator, "PATH_") {
		x, errX := numbers(a, operator)
		y, errY := numbers(b, operator)
		if errX != nil || errY != nil {
			return no
		}
		order = slices.Compare(x, y)
	}
	return truthOf(order == 0 && strings.HasSuffix(operator, "EQUAL") ||
		order < 0 && strings.Contains(operator, "LESS") || order > 0 && strings.Contains(operator, "GREATER"))
}

// numbers gives the four parts of a version, or else the one number.
func numbers(text, operator string) ([]int, error) {
	if !strings.HasPrefix(operator, "VERSION_") {
		n, err := strconv.Atoi(text)
		return []int{n}, err
	}
	parts := make([]int, 4)
	for i, part := range digits.FindAllString(text, len(parts)) {
		parts[i], _ = strconv.Atoi(part)
	}
	return parts, nil
}

func (r *simulation) matches(text, pattern string) truth {
	re := r.pattern(pattern)
	if re == nil || isUnknown(text) {
		return perhaps
	}
	groups := re.FindStringSubmatch(text)
	for i, group := range groups {
		r.set("CMAKE_MATCH_"+strconv.Itoa(i), group)
	}
	return truthOf(groups != nil)
}

// pattern compiles a regular expression once. It returns nil for one that is unknown, or invalid in Go.
func (p *Project) pattern(expression string) *regexp.Regexp {
	re, seen := p.patterns[expression]
	if !seen && !isUnknown(expression) {
		re, _ = regexp.Compile(expression)
		p.patterns[expression] = re
	}
	return re
}
