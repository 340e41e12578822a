package ir

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Function is the parsed body of a function.
type Function struct {
	Name       string
	Parameters []*Instruction
	// Blocks are in the order of the text. The first is the entry block.
	Blocks []*Block

	// postDominators is filled when it is first needed.
	postDominators map[*Block]*Block
	// order numbers the blocks that can be reached, in reverse postorder from 1.
	order map[*Block]int
}

// Block is a basic block.
type Block struct {
	Function     *Function
	Instructions []*Instruction
	Predecessors []*Block
}

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *Instruction { return b.Instructions[len(b.Instructions)-1] }

// Successors returns the blocks that can run next. It leaves out the handler of an exception.
func (b *Block) Successors() []*Block {
	last := b.Terminator()
	if last.Op == "call" {
		return last.Blocks[:1]
	}
	return last.Blocks
}

// Instructions yields the function's instructions in the order of the text.
func (f *Function) Instructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for _, block := range f.Blocks {
			for _, in := range block.Instructions {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Body parses a function that the module defines. It leaves out the records of variables for debuggers.
func (m *Module) Body(name string) (*Function, error) {
	if f := m.bodies[name]; f != nil {
		return f, nil
	}
	f, err := parseFunction(m.byName[name])
	if err != nil {
		return nil, fmt.Errorf("function %.80s: %w", name, err)
	}
	m.bodies[name] = f
	return f, nil
}

// Parameters parses a function's parameters without its body, so they have no users.
func (e Entity) Parameters() []*Instruction {
	_, list, _ := strings.Cut(e.Header(), e.Name)
	var parameters []*Instruction
	for _, text := range split(inside(list), ',') {
		if text != "..." {
			parameters = append(parameters, parseParameter(text))
		}
	}
	return parameters
}

func parseFunction(e Entity) (*Function, error) {
	body, complete := strings.CutSuffix(e.Text[len(e.Header()):], "\n}")
	if !e.IsDefinition() || !complete {
		return nil, errors.New("it has no whole body")
	}
	block := &Block{}
	f := &Function{Name: e.Name, Parameters: e.Parameters(), Blocks: []*Block{block}}
	for _, parameter := range f.Parameters {
		parameter.Block = block
	}
	labels := map[string]*Block{}
	for body != "" {
		var line string
		switch line, body = cutStatement(body); {
		case line == "" || line[0] == ';' || isDebugRecord(line):
		case line[0] != ' ':
			if len(block.Instructions) > 0 {
				block = &Block{}
				f.Blocks = append(f.Blocks, block)
			}
			labels[nameAt("%"+line)] = block
		default:
			in, ok := parseInstruction(strings.TrimSpace(line))
			if !ok {
				return nil, fmt.Errorf("cannot read the instruction %.200q", in.Text)
			}
			in.Block, block.Instructions = block, append(block.Instructions, in)
		}
	}
	return f, f.link(labels)
}

// cutStatement cuts off a line, with the further lines of a switch, an invoke or a landingpad.
func cutStatement(body string) (statement, rest string) {
	for end := 0; ; end++ {
		length := strings.IndexByte(body[end:], '\n')
		if length < 0 {
			return body, ""
		}
		end += length
		rest = body[end+1:]
		if !strings.HasPrefix(rest, "   ") && !strings.HasPrefix(rest, "  ]") || strings.HasPrefix(rest, "    #dbg_") {
			return body[:end], rest
		}
	}
}

func isDebugRecord(line string) bool {
	return strings.HasPrefix(line, "    #dbg_") || strings.Contains(line, "call void @llvm.dbg.")
}

// link connects operands to their definitions, and branches to their blocks.
func (f *Function) link(labels map[string]*Block) error {
	values := map[string]*Instruction{}
	for _, parameter := range f.Parameters {
		values[parameter.Name] = parameter
	}
	for _, block := range f.Blocks {
		if block.Function = f; len(block.Instructions) == 0 || !block.Terminator().IsTerminator() {
			return errors.New("a block does not end with a branch")
		}
		for _, in := range block.Instructions {
			values[in.Name] = in
		}
	}
	for in := range f.Instructions() {
		for i, operand := range in.Operands {
			if !strings.HasPrefix(operand.Text, "%") {
				continue
			}
			def := values[operand.Text]
			if def == nil {
				return fmt.Errorf("%.80s is not defined", operand.Text)
			}
			if in.Operands[i].Def = def; len(def.Users) == 0 || def.Users[len(def.Users)-1] != in {
				def.Users = append(def.Users, in)
			}
		}
		for _, label := range in.labels {
			block := labels[label]
			if block == nil && in.Op != "phi" {
				return fmt.Errorf("the block %.80s is not defined", label)
			}
			if block == nil {
				block = f.Blocks[0] // The entry block's label is not printed.
			}
			in.Blocks = append(in.Blocks, block)
		}
	}
	for _, block := range f.Blocks {
		for _, next := range block.Successors() {
			if !slices.Contains(next.Predecessors, block) {
				next.Predecessors = append(next.Predecessors, block)
			}
		}
	}
	return nil
}
