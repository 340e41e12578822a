package ir

import "slices"

// postorder lists the blocks that can be reached from the roots, each after those that follow from it.
func postorder(roots []*Block, next func(*Block) []*Block) []*Block {
	var order []*Block
	seen := map[*Block]bool{}
	var visit func(*Block)
	visit = func(block *Block) {
		if !seen[block] {
			seen[block] = true
			for _, other := range next(block) {
				visit(other)
			}
			order = append(order, block)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// IsBackEdge reports whether the edge between two blocks closes a loop, or can never be taken. The other
// edges form no cycle.
func IsBackEdge(from, to *Block) bool {
	f := from.Function
	if f.order == nil {
		f.order = map[*Block]int{}
		for _, block := range slices.Backward(postorder(f.Blocks[:1], (*Block).Successors)) {
			f.order[block] = len(f.order) + 1
		}
	}
	return f.order[from] == 0 || f.order[from] >= f.order[to]
}

// IsLoopVariable reports whether the instruction is a phi that takes a value from an earlier iteration.
func (in *Instruction) IsLoopVariable() bool {
	return in.Op == "phi" && slices.ContainsFunc(in.Blocks, func(from *Block) bool { return IsBackEdge(from, in.Block) })
}

// Controlled returns the blocks that run or not depending on how this block's branch goes: all those up
// to where its paths meet again. If one path leaves the function, that is everything after the branch.
func (b *Block) Controlled() []*Block {
	if b.Function.postDominators == nil {
		b.Function.findPostDominators()
	}
	meeting := b.Function.postDominators[b]
	blocks := postorder(b.Successors(), func(block *Block) []*Block {
		if block == meeting {
			return nil
		}
		return block.Successors()
	})
	return slices.DeleteFunc(blocks, func(block *Block) bool { return block == meeting })
}

// findPostDominators finds for each block the nearest one that every path from it to an exit goes through.
// It is the algorithm of Cooper, Harvey and Kennedy on the reversed graph. Nil stands for the exit.
func (f *Function) findPostDominators() {
	exits := slices.DeleteFunc(slices.Clone(f.Blocks), func(block *Block) bool { return len(block.Successors()) > 0 })
	order := postorder(exits, func(block *Block) []*Block { return block.Predecessors })
	number := map[*Block]int{nil: len(order)}
	for i, block := range order {
		number[block] = i
	}
	nearest := map[*Block]*Block{}
	common := func(a, b *Block) *Block {
		for a != b {
			if number[a] < number[b] {
				a = nearest[a]
			} else {
				b = nearest[b]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, block := range slices.Backward(order) {
			var found *Block
			first := true
			for _, next := range block.Successors() {
				if _, done := nearest[next]; done && first {
					found, first = next, false
				} else if done {
					found = common(found, next)
				}
			}
			if old, done := nearest[block]; !done || old != found {
				nearest[block], changed = found, true
			}
		}
	}
	f.postDominators = nearest
}
