package cmake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	groupReference = regexp.MustCompile(`\\(\d)`)
	addends        = regexp.MustCompile(`^(-?\d+)([-+]\d+)$`)
)

// list is CMake's command of that name.
func (r *simulation) list(operation, name string, args []string) {
	list, output := r.itemsWithEmpty(name), at(args, len(args)-1)
	r.steps += len(list) / 10
	if slices.Contains(list, Unknown) && slices.Contains([]string{"LENGTH", "GET"}, operation) {
		r.set(output, Unknown)
		return
	}
	if _, defined := r.lookup(name); !defined && (len(args) == 0 || operation == "REMOVE_ITEM" || operation == "FILTER" || operation == "TRANSFORM") {
		return
	}
	switch operation {
	case "APPEND":
		r.noteAssignment(name, strings.Join(args, ";"))
		r.set(name, strings.Join(append(list, args...), ";"))
	case "PREPEND":
		r.set(name, strings.Join(append(args, list...), ";"))
	case "INSERT":
		r.set(name, strings.Join(append(from(args, 1), list...), ";"))
	case "REMOVE_ITEM":
		r.set(name, strings.Join(slices.DeleteFunc(list, func(item string) bool { return slices.Contains(args, item) }), ";"))
	case "SORT":
		r.set(name, strings.Join(slices.Sorted(slices.Values(list)), ";"))
	case "REMOVE_DUPLICATES":
		seen := map[string]int{}
		r.set(name, strings.Join(slices.DeleteFunc(list, func(item string) bool { seen[item]++; return seen[item] > 1 }), ";"))
	case "FILTER":
		if re := r.pattern(at(args, 2)); re != nil {
			exclude := at(args, 0) == "EXCLUDE"
			r.set(name, strings.Join(slices.DeleteFunc(list, func(item string) bool { return re.MatchString(item) == exclude }), ";"))
		}
	case "TRANSFORM":
		r.transform(name, list, args)
	case "LENGTH":
		r.set(output, strconv.Itoa(len(list)))
	case "GET":
		i, err := strconv.Atoi(at(args, 0))
		if i < 0 {
			i += len(list)
		}
		if r.set(output, at(list, i)); err != nil {
			r.set(output, Unknown)
		}
	case "FIND":
		i := slices.Index(list, at(args, 0))
		if r.set(output, strconv.Itoa(i)); i < 0 && isUnknown(r.get(name)+at(args, 0)) {
			r.set(output, Unknown)
		}
	case "JOIN":
		r.set(output, r.bounded(len(list)*len(at(args, 0)), func() string { return strings.Join(list, at(args, 0)) }))
	case "POP_FRONT", "POP_BACK", "SUBLIST":
		r.set(output, Unknown)
	}
}

func (r *simulation) itemsWithEmpty(name string) []string {
	if value := r.get(name); value != "" {
		return strings.Split(value, ";")
	}
	return nil
}

// bounded calls value only if its estimated size is acceptable, and otherwise returns Unknown.
func (r *simulation) bounded(size int, value func() string) string {
	if size > 16*maxValue {
		return Unknown
	}
	return value()
}

func (r *simulation) transform(name string, list, args []string) {
	if output := after(args, "OUTPUT_VARIABLE"); output != "" {
		name = output
	}
	r.set(name, r.bounded(len(list)*len(at(args, 1)), func() string {
		for i, item := range list {
			switch at(args, 0) {
			case "PREPEND":
				list[i] = at(args, 1) + item
			case "APPEND":
				list[i] = item + at(args, 1)
			case "TOUPPER":
				list[i] = strings.ToUpper(item)
			case "TOLOWER":
				list[i] = strings.ToLower(item)
			}
		}
		return strings.Join(list, ";")
	}))
}

// text is CMake's string command.
func (r *simulation) text(operation string, args []string) {
	first, second := at(args, 0), at(args, 1)
	switch operation {
	case "TOUPPER":
		r.set(second, strings.ToUpper(first))
	case "TOLOWER":
		r.set(second, strings.ToLower(first))
	case "STRIP":
		r.set(second, strings.TrimSpace(first))
	case "APPEND":
		r.noteAssignment(first, strings.Join(from(args, 1), ""))
		r.set(first, r.get(first)+strings.Join(from(args, 1), ""))
	case "PREPEND":
		r.set(first, strings.Join(from(args, 1), "")+r.get(first))
	case "CONCAT":
		r.set(first, strings.Join(from(args, 1), ""))
	case "JOIN":
		r.set(second, r.bounded(len(args)*len(first), func() string { return strings.Join(from(args, 2), first) }))
	case "REPLACE":
		input := strings.Join(from(args, 3), "")
		r.set(at(args, 2), r.bounded(len(input)*len(second), func() string { return strings.ReplaceAll(input, first, second) }))
	case "FIND":
		if r.set(at(args, 2), strconv.Itoa(strings.Index(first, second))); isUnknown(first + second) {
			r.set(at(args, 2), Unknown)
		}
	case "REGEX":
		r.regex(first, second, from(args, 2))
	case "LENGTH", "SUBSTRING", "COMPARE", "MAKE_C_IDENTIFIER":
		r.set(at(args, len(args)-1), Unknown)
	}
}

func (r *simulation) regex(operation, expression string, args []string) {
	replacement := ""
	if operation == "REPLACE" {
		replacement, args = groupReference.ReplaceAllString(at(args, 0), "$${$1}"), from(args, 1)
	}
	output, input := at(args, 0), strings.Join(from(args, 1), "")
	switch re := r.pattern(expression); {
	case re == nil || isUnknown(input):
		r.set(output, Unknown)
	case operation == "REPLACE":
		r.set(output, r.bounded(len(input)*len(replacement), func() string { return re.ReplaceAllString(input, replacement) }))
	case operation == "MATCHALL":
		r.set(output, strings.Join(re.FindAllString(input, -1), ";"))
	default:
		r.matches(input, expression)
		r.set(output, re.FindString(input))
	}
}

// addition works out A+B and A-B, which is all the arithmetic that a loop over a list needs.
func addition(expression string) string {
	m := addends.FindStringSubmatch(strings.ReplaceAll(expression, " ", ""))
	if m == nil {
		return Unknown
	}
	return strconv.Itoa(number(m[1]) + number(m[2]))
}
