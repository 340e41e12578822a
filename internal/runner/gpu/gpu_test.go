package gpu

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

func target(t *testing.T, id string) gfx.Target {
	t.Helper()
	parsed, err := gfx.Parse(id)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// machine has nine CPUs, so that the numbers of its GPUs' nodes do not sort as text.
func machine() fs.FS {
	root := fstest.MapFS{}
	for node, gpu := range append(make([][3]uint64, 9), [][3]uint64{
		{90010, 0xabc, 1 << 26}, {110000, 0, 0}, {90402, 7, 1 << 26}, {90402, 7, 1 << 26}, {120001, 8, 0},
	}...) {
		root[fmt.Sprintf("sys/class/kfd/kfd/topology/nodes/%d/properties", node)] = &fstest.MapFile{Data: fmt.Appendf(nil,
			"gfx_target_version %d\nunique_id %d\ncapability %d\ndrm_render_minor %d\n", gpu[0], gpu[1], gpu[2], 128+node)}
		// The last was not given to this container.
		if node < 13 {
			root[fmt.Sprintf("dev/dri/renderD%d", 128+node)] = &fstest.MapFile{}
		}
	}
	return root
}

func TestWhichDevicesThereAre(t *testing.T) {
	const first = "GPU-0000000000000abc=gfx90a:sramecc+"
	for variables, want := range map[string]string{
		"":                      first + " 1=gfx1100:sramecc- 2=gfx942:sramecc+ 3=gfx942:sramecc+",
		"ROCR_VISIBLE_DEVICES=": "",
		"ROCR_VISIBLE_DEVICES=3,GPU-0000000000000ABC,9,1": "3=gfx942:sramecc+ " + first,
		"ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1":  "2=gfx942:sramecc+",
		"CUDA_VISIBLE_DEVICES=0":                          first,
	} {
		lookUp := func(name string) (string, bool) {
			_, value, set := strings.Cut(variables, name+"=")
			value, _, _ = strings.Cut(value, " ")
			return value, set
		}
		var got []string
		for _, d := range visible(fromDriver(machine()), lookUp) {
			got = append(got, d.id()+"="+d.Target.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %q there are %q, want %q", variables, got, want)
		}
	}
}

// useOwnLocks keeps a test from waiting for a real run on this machine.
func useOwnLocks(t *testing.T) {
	dir, shared := t.TempDir(), lockFolder
	lockFolder = func() string { return dir }
	t.Cleanup(func() { lockFolder = shared })
}

func TestAGPUIsLockedWhateverTMPDIRIs(t *testing.T) {
	device := Device{uuid: "GPU-" + rand.Text()}
	t.Setenv("TMPDIR", t.TempDir())
	lock, err := tryLock(device)
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(filepath.Join(lockFolder(), "gfxmatrix-gpu-"+device.uuid+".lock"))
	defer lock.Release()
	t.Setenv("TMPDIR", t.TempDir())
	if _, err := tryLock(device); !errors.Is(err, fsutil.ErrLocked) {
		t.Errorf("under another TMPDIR, got the error %v", err)
	}
}

func TestWhatATestSees(t *testing.T) {
	useOwnLocks(t)
	t.Setenv("HIP_VISIBLE_DEVICES", "")
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	devices := fromEnumerator([]string{"gfx000", "gfx1100", "gfx90a:sramecc+:xnack-"})
	for id, want := range map[string]string{
		"gfx90a":          "map[ROCR_VISIBLE_DEVICES:1]",
		"gfx90a:xnack+":   "map[HSA_XNACK:1 ROCR_VISIBLE_DEVICES:1]",
		"gfx90a:xnack-":   "map[HSA_XNACK:0 ROCR_VISIBLE_DEVICES:1]",
		"gfx11-generic":   "map[ROCR_VISIBLE_DEVICES:0]",
		"amdgcnspirv":     "map[ROCR_VISIBLE_DEVICES:0]",
		"gfx90a:sramecc-": ErrNoDevice.Error(),
		"gfx1101":         ErrNoDevice.Error(),
	} {
		lease, err := Acquire(t.Context(), devices, target(t, id))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(lease.Variables())
			lease.Release()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", id, got, want)
		}
	}
}

func TestAGPUHasOneTestAtATime(t *testing.T) {
	useOwnLocks(t)
	devices := fromEnumerator([]string{"gfx942", "gfx1100", "gfx942"})
	// With a context that has ended, Acquire tries each device once.
	once, cancel := context.WithCancel(t.Context())
	cancel()
	var leases []*Lease
	for _, want := range []string{"0", "2"} {
		lease, err := Acquire(once, devices, target(t, "gfx942"))
		if err != nil || lease.device.id() != want {
			t.Fatalf("got %v and the error %v, want GPU %s", lease, err, want)
		}
		leases = append(leases, lease)
	}
	if _, err := Acquire(once, devices, target(t, "gfx942")); !errors.Is(err, context.Canceled) {
		t.Fatalf("with both in use, got the error %v", err)
	}
	go leases[1].Release()
	if lease, err := Acquire(t.Context(), devices, target(t, "gfx942")); err != nil || lease.device.id() != "2" {
		t.Errorf("got %v and the error %v, want the GPU that was freed", lease, err)
	}
	leases[0].Release()
}
