package shim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// CPUAgent is the name by which older releases of rocm_agent_enumerator list the CPU.
const CPUAgent = "gfx000"

// askedFile exists once the build has asked which GPU is there.
const askedFile = "asked-for-gpu"

// GPUTool prints what a tool that lists GPUs would print on a machine with the cell's GPU. Outside the
// build step it runs the real tool. args are the real tool's path, which is empty if it is not installed,
// the name by which it was called, and its arguments.
func GPUTool(args []string) error {
	program, args := args[0], args[1:]
	settings, scratch, inCell := load()
	if !inCell || !settings.SimulateGPU {
		if program == "" {
			return errors.New(filepath.Base(args[0]) + " is not installed")
		}
		return become(program, args)
	}
	answer := targetLines(settings.Targets)
	switch kindOf(args[0], gpuTools) {
	case "rocminfo":
		answer = describeAgents(settings.Targets)
	case "rocm_agent_enumerator":
		l, err := readJSON[layout](filepath.Join(settings.Row, layoutFile))
		if err != nil {
			return err
		}
		answer = enumerate(settings.Targets, args[1:], l.EnumeratorListsCPU)
	}
	_, err := os.Stdout.WriteString(answer)
	return errors.Join(err, os.WriteFile(filepath.Join(scratch, askedFile), nil, 0o644))
}

// enumerate answers as rocm_agent_enumerator does. It prints a target's features only for -name, and it
// ignores all other arguments, even the -t GPU that hipcc passes.
func enumerate(targets []job.Target, args []string, listsCPU bool) string {
	if slices.Equal(args, []string{"-name"}) {
		return targetLines(targets)
	}
	var lines strings.Builder
	if listsCPU {
		lines.WriteString(CPUAgent + "\n")
	}
	for _, target := range targets {
		processor, _, _ := strings.Cut(target.ID, ":")
		lines.WriteString(processor + "\n")
	}
	return lines.String()
}

func askedForGPU(scratch string) bool {
	_, err := os.Stat(filepath.Join(scratch, askedFile))
	return err == nil
}

func targetLines(targets []job.Target) string {
	var lines strings.Builder
	for _, target := range targets {
		lines.WriteString(target.ID + "\n")
	}
	return lines.String()
}

// agentFormat has the lines of rocminfo that follow from a target alone. It leaves out what only a real
// card could tell, such as its compute units.
const agentFormat = `*******
Agent %d
*******
  Name:                    %s
  Marketing Name:          AMD GPU
  Vendor Name:             AMD
  Device Type:             GPU
  Wavefront Size:          %d(%#[3]x)
  Workgroup Max Size:      1024(0x400)
  ISA Info:
    ISA 1
      Name:                    amdgcn-amd-amdhsa--%s
`

func describeAgents(targets []job.Target) string {
	var text strings.Builder
	text.WriteString("ROCk module is loaded\n==========\nHSA Agents\n==========\n")
	for i, target := range targets {
		processor, _, _ := strings.Cut(target.ID, ":")
		fmt.Fprintf(&text, agentFormat, i+1, processor, target.WavefrontSize, target.ID)
	}
	return text.String() + "*** Done ***\n"
}
