package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Instruction is an instruction of a function, or one of its parameters.
type Instruction struct {
	// Name is that of the result, with its sigil. It is empty if there is no result.
	Name string
	// Op is the opcode, or "parameter". An invoke counts as a "call".
	Op string
	// Type is that of the result. It is empty for a few instructions whose text does not spell it out.
	Type string
	// Operands are in the order of the text. Those of a call are its arguments, and then the function.
	Operands []Operand
	// Predicate is the condition of an icmp, such as "ult".
	Predicate string
	// Element is the type in memory of an alloca, a getelementptr, or a byval or byref parameter.
	Element string
	// Blocks are the targets of a branch, or the block that each operand of a phi comes from. A switch
	// has its default first, so that Blocks[i] goes with Operands[i].
	Blocks []*Block

	// Block holds the instruction. Parameters are in the entry block.
	Block *Block
	Users []*Instruction
	Text  string

	labels []string
}

// Operand is a value that an instruction uses.
type Operand struct {
	Type string
	// Text is a name, a literal or a constant expression.
	Text string
	// Def is what defines the value. It is nil for a constant or a global.
	Def *Instruction
}

// Integer returns the value of an integer or boolean constant.
func (o Operand) Integer() (value int64, isConstant bool) {
	switch {
	case o.Text == "true":
		return 1, true
	case o.Text == "false":
		return 0, true
	case o.Text == "" || o.Text[0] != '-' && (o.Text[0] < '0' || o.Text[0] > '9'):
		return 0, false
	}
	value, err := strconv.ParseInt(o.Text, 10, 64)
	return value, err == nil
}

// Global returns the name of the global that a constant is or points into, or "".
func (o Operand) Global() string {
	for _, name := range Names(o.Text, "@") {
		return name
	}
	return ""
}

// Use is an operand of an instruction.
type Use struct {
	*Instruction
	Index int
}

// Uses returns the operands that are the instruction's result.
func (in *Instruction) Uses() []Use {
	var uses []Use
	for _, user := range in.Users {
		for i, operand := range user.Operands {
			if operand.Def == in {
				uses = append(uses, Use{user, i})
			}
		}
	}
	return uses
}

// Callee returns the name of the function that a direct call calls, and "" for any other instruction.
func (in *Instruction) Callee() string {
	if in.Op != "call" {
		return ""
	}
	if function := in.Operands[len(in.Operands)-1].Text; strings.HasPrefix(function, "@") {
		return function
	}
	return ""
}

// Calls reports whether the instruction calls a function whose name starts with one of the prefixes.
func (in *Instruction) Calls(prefixes ...string) bool {
	callee := in.Callee()
	return callee != "" && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(callee, prefix) })
}

// Argument returns an argument of a call, or the zero Operand if the call has fewer.
func (in *Instruction) Argument(i int) Operand {
	if i >= len(in.Operands)-1 {
		return Operand{}
	}
	return in.Operands[i]
}

// IsTerminator reports whether the instruction ends its block.
func (in *Instruction) IsTerminator() bool {
	return in.Op == "ret" || in.Op == "unreachable" || in.Op == "resume" || in.Op != "phi" && len(in.labels) > 0
}

// parseInstruction reads an instruction. It reports false if a known opcode has the wrong operands.
// An unknown opcode is read as a list of operands.
func parseInstruction(text string) (*Instruction, bool) {
	in := &Instruction{Text: text}
	if strings.HasPrefix(text, "%") {
		in.Name = nameAt(text)
		text = strings.TrimPrefix(text[len(in.Name):], " = ")
	}
	if in.Op, text = cut(text, ' '); strings.HasSuffix(in.Op, "tail") {
		in.Op, text = cut(text, ' ')
	}
	in.Op = strings.TrimSuffix(in.Op, ",")
	parts := slices.DeleteFunc(split(text, ','), func(part string) bool {
		return strings.HasPrefix(part, "!") || strings.HasPrefix(part, "align ") || strings.HasPrefix(part, "addrspace(")
	})
	if len(parts) == 0 {
		parts = []string{""}
	}
	switch in.Op {
	case "call", "invoke", "callbr":
		return in, in.parseCall(text)
	case "phi":
		return in, in.parsePhi(parts)
	case "switch":
		return in, in.parseSwitch(parts)
	case "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
		"fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp":
		return in, in.parseBinary(parts)
	case "trunc", "zext", "sext", "bitcast", "addrspacecast", "ptrtoint", "inttoptr", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp":
		at := strings.LastIndex(parts[0], " to ")
		if at < 0 {
			return in, false
		}
		in.Type, in.Operands = parts[0][at+len(" to "):], []Operand{parseOperand(parts[0][:at])}
		return in, true
	case "load":
		in.Type, _ = cutType(parts[0])
		parts = parts[1:]
	case "alloca", "getelementptr":
		in.Element, _ = cutType(parts[0])
		parts = parts[1:]
	case "landingpad":
		return in, true
	}
	in.addOperands(parts)
	switch count := len(in.Operands); in.Op {
	case "select":
		if count == 3 {
			in.Type = in.Operands[1].Type
		}
		return in, count == 3
	case "freeze":
		in.Type, _ = cutType(parts[0])
		return in, count == 1
	case "load":
		return in, count == 1
	case "store":
		return in, count == 2
	case "getelementptr":
		return in, count > 0
	case "br":
		return in, count < 2 && len(in.labels) == count+1
	}
	return in, true
}

func (in *Instruction) addOperands(parts []string) {
	for _, part := range parts {
		switch operand := parseOperand(part); {
		case operand.Type == "label":
			in.labels = append(in.labels, operand.Text)
		case operand.Text != "":
			in.Operands = append(in.Operands, operand)
		}
	}
}

// parseOperand reads "type attributes value". An atomic operation's ordering may follow the value.
func parseOperand(text string) Operand {
	typ, rest := cutType(text)
	for rest != "" {
		word, after := cut(rest, ' ')
		if after == "" || strings.HasPrefix(word, "%") || strings.HasPrefix(word, "@") {
			return Operand{Type: typ, Text: word}
		}
		if word == "getelementptr" || strings.HasPrefix(after, "(") {
			return Operand{Type: typ, Text: rest}
		}
		rest = after
	}
	return Operand{Type: typ}
}

func (in *Instruction) parseBinary(parts []string) bool {
	if len(parts) != 2 {
		return false
	}
	left := parseOperand(parts[0])
	in.Type, in.Operands = left.Type, []Operand{left, {Type: left.Type, Text: parts[1]}}
	if in.Op == "icmp" || in.Op == "fcmp" {
		in.Predicate, _ = cut(strings.TrimPrefix(parts[0], "samesign "), ' ')
		if in.Type = "i1"; strings.HasPrefix(left.Type, "<") {
			in.Type = ""
		}
	}
	return left.Text != ""
}

func (in *Instruction) parseCall(text string) bool {
	in.Op = "call"
	if in.Type, text = cutType(text); strings.HasPrefix(text, "(") {
		// A function with a variable number of arguments has its parameter types here.
		_, text = cut(text, ' ')
	}
	// The arguments are the first group that directly follows a word.
	open := 0
	for open < len(text) && (text[open] != '(' || open == 0 || text[open-1] == ' ') {
		open = skip(text, open)
	}
	if open == len(text) {
		return false
	}
	for _, argument := range split(inside(text[open:]), ',') {
		in.Operands = append(in.Operands, parseOperand(argument))
	}
	in.Operands = append(in.Operands, Operand{Type: "ptr", Text: text[:open]})
	rest := text[skip(text, open):]
	for at, name := range Names(rest, "%") {
		if strings.HasSuffix(rest[:at], "label ") {
			in.labels = append(in.labels, name)
		}
	}
	return true
}

func (in *Instruction) parsePhi(parts []string) bool {
	in.Type, parts[0] = cutType(parts[0])
	for _, part := range parts {
		value, label := cut(inside(part), ',')
		if label == "" {
			return false
		}
		in.Operands, in.labels = append(in.Operands, Operand{Type: in.Type, Text: value}), append(in.labels, label)
	}
	return true
}

func (in *Instruction) parseSwitch(parts []string) bool {
	if len(parts) != 2 {
		return false
	}
	fallback, cases, _ := strings.Cut(parts[1], " [")
	in.addOperands([]string{parts[0], fallback})
	for line := range strings.Lines(strings.TrimSuffix(cases, "]")) {
		in.addOperands(split(line, ','))
	}
	return len(in.Operands) > 0 && len(in.Operands) == len(in.labels)
}

func parseParameter(text string) *Instruction {
	operand := parseOperand(text)
	in := &Instruction{Op: "parameter", Name: operand.Text, Type: operand.Type, Text: text}
	for _, word := range split(text, ' ') {
		if strings.HasPrefix(word, "byval(") || strings.HasPrefix(word, "byref(") {
			in.Element = inside(word[len("byval"):])
		}
	}
	return in
}
