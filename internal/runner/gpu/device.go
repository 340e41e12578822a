// Package gpu lends this machine's GPUs to tests, one test at a time, and runs a container with a
// GPU through the machine's Docker or Podman, since Dagger cannot pass a device.
package gpu

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Device is one GPU.
type Device struct {
	// Target has SRAMECC set where the driver tells.
	Target gfx.Target
	// index is its position among the machine's GPUs. uuid is empty unless it has a unique one.
	index int
	uuid  string
}

// Runs reports whether code for the target can run on the device.
func (d Device) Runs(target gfx.Target) bool {
	return target.Processor == gfx.SPIRV || d.Target.MetBy(target)
}

// id is how ROCR_VISIBLE_DEVICES names the device. A UUID stays right in a container that sees
// other devices than we do.
func (d Device) id() string { return cmp.Or(d.uuid, strconv.Itoa(d.index)) }

// Devices lists the GPUs that this process may use. It asks the kernel's driver, which needs no ROCm
// on the machine. If the driver lists none, as under WSL, it falls back on enumerated, the
// output of rocm_agent_enumerator.
func Devices(enumerated []string) []Device {
	devices := fromDriver(os.DirFS("/"))
	if len(devices) == 0 {
		devices = fromEnumerator(enumerated)
	}
	return visible(devices, os.LookupEnv)
}

// Enumerate returns what the machine's own rocm_agent_enumerator prints, if it has one.
func Enumerate(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for _, program := range []string{"rocm_agent_enumerator", "/opt/rocm/bin/rocm_agent_enumerator"} {
		enumerator := exec.CommandContext(ctx, program)
		// With this variable it would print a file in place of the hardware.
		enumerator.Env = append(os.Environ(), "ROCM_TARGET_LST=")
		if printed, err := enumerator.Output(); err == nil {
			return strings.Fields(string(printed))
		}
	}
	return nil
}

func fromEnumerator(names []string) []Device {
	var devices []Device
	for _, name := range names {
		// It lists a CPU as gfx000, which is no target.
		if target, err := gfx.Parse(name); err == nil {
			// XNACK is the process's choice, not the device's.
			target.XNACK = gfx.Any
			devices = append(devices, Device{Target: target, index: len(devices)})
		}
	}
	return devices
}

// fromDriver reads the driver's topology in the runtime's order. Like the runtime, it skips a GPU
// whose device file is missing, as in a container that was given only some GPUs.
func fromDriver(root fs.FS) []Device {
	const topology, hasSRAMECC = "sys/class/kfd/kfd/topology/nodes", 1 << 26
	nodes, _ := fs.ReadDir(root, topology) // Without the driver there are none.
	var devices []Device
	sharing := map[string]int{}
	for node := range nodes {
		properties := readProperties(root, fmt.Sprintf("%s/%d/properties", topology, node))
		version := properties["gfx_target_version"]
		if _, err := fs.Stat(root, fmt.Sprintf("dev/dri/renderD%d", properties["drm_render_minor"])); err != nil || version == 0 {
			continue
		}
		d := Device{index: len(devices)}
		d.Target.Processor = fmt.Sprintf("gfx%d%x%x", version/10000, version/100%100, version%100)
		if d.Target.SRAMECC = gfx.Off; properties["capability"]&hasSRAMECC != 0 {
			d.Target.SRAMECC = gfx.On
		}
		if id := properties["unique_id"]; id != 0 {
			d.uuid = fmt.Sprintf("GPU-%016x", id)
		}
		sharing[d.uuid]++
		devices = append(devices, d)
	}
	// The partitions of one card may have the same id.
	for i, d := range devices {
		if sharing[d.uuid] > 1 {
			devices[i].uuid = ""
		}
	}
	return devices
}

// readProperties gives nothing for a node that this process may not see.
func readProperties(root fs.FS, name string) map[string]uint64 {
	properties := map[string]uint64{}
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		properties[key], _ = strconv.ParseUint(value, 10, 64)
	}
	return properties
}

// hipFilters are the variables with which HIP picks among the runtime's devices. It uses the first
// that is set.
var hipFilters = []string{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}

// visible keeps only the GPUs that the caller, or a scheduler such as Slurm, has chosen.
func visible(devices []Device, lookUp func(string) (string, bool)) []Device {
	if list, set := lookUp("ROCR_VISIBLE_DEVICES"); set {
		devices = pick(devices, list)
	}
	for _, name := range hipFilters {
		if list, _ := lookUp(name); list != "" {
			return pick(devices, list)
		}
	}
	return devices
}

// pick reads a list of positions and UUIDs up to the first that names no device, as the runtime does.
func pick(devices []Device, list string) []Device {
	var picked []Device
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		i, err := strconv.Atoi(name)
		if err != nil {
			i = slices.IndexFunc(devices, func(d Device) bool { return name != "" && strings.EqualFold(d.uuid, name) })
		}
		if i < 0 || i >= len(devices) {
			break
		}
		picked = append(picked, devices[i])
	}
	return picked
}
