// Package reducer makes smaller variants of a module of LLVM IR that crashes a compiler, and traces what
// is left back to the source. A variant need not be valid IR, so the caller tries each with the compiler.
package reducer

import (
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

var (
	attributeGroup = regexp.MustCompile(` #\d+\b`)
	laterOperand   = regexp.MustCompile(`, !\d+`)
)

// WithoutDebugInfo returns a module without the names and lines of its source.
func WithoutDebugInfo(m *ir.Module) *ir.Module {
	return m.Rewrite(func(e ir.Entity) string {
		if e.Name == "!llvm.dbg.cu" {
			return ""
		}
		if strings.HasPrefix(e.Text, e.Name+" = distinct !{") {
			// A loop's node lists its source lines together with its pragmas, which must stay.
			return laterOperand.ReplaceAllStringFunc(e.Text, func(operand string) string {
				if strings.Contains(m.Entity(operand[len(", "):]).Text, "!DILocation(") {
					return ""
				}
				return operand
			})
		}
		return ir.WithoutAttachments(e.Text, "!dbg", "!DIAssignID")
	}).Keep(m.Functions())
}

// Bare returns a module without debug information, attributes, other metadata and the data layout. Few
// crashes need those.
func Bare(m *ir.Module) *ir.Module {
	return WithoutDebugInfo(m).Rewrite(func(e ir.Entity) string {
		if e.Name == "!llvm.module.flags" || strings.HasPrefix(e.Text, "target datalayout") {
			return ""
		}
		return attributeGroup.ReplaceAllString(ir.WithoutAttachments(e.Text), "")
	}).Keep(m.Functions())
}
