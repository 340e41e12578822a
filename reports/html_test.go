package reports_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// tab is a report that is open in a browser.
type tab struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func open(ctx context.Context, t *testing.T, run *results.Run) tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(draw(t, reports.HTML, run)), 0o644); err != nil {
		t.Fatal(err)
	}
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate((&url.URL{Scheme: "file", Path: file}).String()))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) eval(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p tab) want(expression, want string) {
	p.Helper()
	if got := p.eval(expression); got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// details clicks the cell with that index, and returns the text that opens.
func (p tab) details(index int) string {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(fmt.Sprintf("#grid button[value='%d']", index))))
	p.want(dialog+".open", "true")
	defer p.do(chromedp.Click(chromedp.CSS("dialog button")))
	return p.eval(dialog + ".innerText")
}

func (p tab) prefer(scheme string) {
	p.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.Fatal(err)
	}
}

const (
	dialog  = "document.querySelector('dialog')"
	focused = "document.activeElement.value"
	// leastContrast is the lowest WCAG ratio of any cell's text to its background.
	leastContrast = `Math.min(...[...document.querySelectorAll("#grid button")].map((button) => {
		const pen = document.createElement("canvas").getContext("2d");
		const light = ["color", "backgroundColor"].map((property) => {
			pen.fillStyle = getComputedStyle(button)[property];
			pen.fillRect(0, 0, 1, 1);
			const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
			return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
		});
		return Math.max(...light) / Math.min(...light);
	}))`
)

// manyKernels has four cells with so many kernels each. One kernel of the last cell got worse.
func manyKernels(count int) *results.Run {
	run := gridtest.Run("gfx90a gfx1100\n6.4 pass pass\n7.2 pass pass")
	for i := range run.Cells {
		kernels := make([]results.Kernel, count)
		for k := range kernels {
			kernels[k] = results.Kernel{Name: fmt.Sprintf("void scale<%d>(float*)", k), WavefrontSize: 64, VGPRs: 1 + i + k%200}
		}
		run.Cells[i].SetKernels(kernels)
	}
	run.Cells[3].WorseKernels = []results.KernelChange{{Name: "void scale<7>(float*)", After: results.KernelCost{Scratch: 64}}}
	return run
}

func TestPageInABrowser(t *testing.T) {
	ctx := startBrowser(t)

	t.Run("a click shows a cell", func(t *testing.T) {
		p := open(ctx, t, recorded(t, "release-1"))
		wantAll(t, p.details(4), "6.0.0_gfx90a", "unsupported libcall legalization", "Log excerpt", "exit code 70", "gfxmatrix run --cell")
		wantAll(t, p.details(10), "flaky", "Attempts", "Connection reset by peer", "passed")
		wantAll(t, p.details(19), "gpu-test\nnot run")
		wantAll(t, p.details(12), "Kernels", "reduce(float const*, float*)\t64\t256\t102\t8\t14\t2\t0\t60")
		p.want("document.querySelector('dialog .kernels .warning td').textContent", "reduce(float const*, float*)")
		p.want(dialog+".open", "false")
		p.want("document.querySelectorAll('[src], link').length + performance.getEntriesByType('resource').length", "0")
	})

	t.Run("the keyboard reaches every cell", func(t *testing.T) {
		p := open(ctx, t, gridtest.Run("gfx90a gfx942 gfx1100\n6.0 pass pass pass\n6.1 pass . fail\n6.2 pass crash pass"))
		p.do(chromedp.KeyEvent(kb.Tab + kb.Tab))
		p.want(focused, "0")
		for _, step := range []struct{ key, cell string }{
			{kb.ArrowLeft, "0"}, {kb.ArrowRight, "1"}, {kb.ArrowDown, "6"}, {kb.End, "7"},
			{kb.ArrowUp, "4"}, {kb.ArrowLeft, "3"}, {kb.PageDown, "5"},
		} {
			p.do(chromedp.KeyEvent(step.key))
			p.want(focused, step.cell)
		}
		p.do(chromedp.KeyEvent(kb.Enter))
		wantAll(t, p.eval(dialog+".open && "+dialog+".innerText"), "6.2_gfx90a")
		p.do(chromedp.KeyEvent(kb.Escape))
		p.want(focused, "5")
		p.do(chromedp.KeyEvent(kb.Tab))
		p.want("document.activeElement.closest('#grid')", "null")

		p.do(chromedp.Click(chromedp.CSS("#filter")), chromedp.KeyEvent(kb.Tab+kb.ArrowUp))
		p.want(focused, "3")
	})

	t.Run("light and dark", func(t *testing.T) {
		p := open(ctx, t, recorded(t, "release-1"))
		for scheme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(20, 23, 28)"} {
			p.prefer(scheme)
			p.want("getComputedStyle(document.body).backgroundColor", paper)
			p.want(leastContrast+" >= 4.5", "true")
		}
	})

	t.Run("500 cells keep their headings in view", func(t *testing.T) {
		p := open(ctx, t, large(5, 3))
		wantAll(t, p.details(498), "5.4.0_gfx1200_v9")
		p.want(`(box => box.top >= 0 && box.bottom < innerHeight)(document.querySelector("th.target").getBoundingClientRect())`, "true")
		p.do(chromedp.EmulateViewport(400, 800))
		p.want("document.documentElement.scrollWidth <= innerWidth", "true")
	})

	t.Run("ten thousand kernels can be sorted and filtered", func(t *testing.T) {
		p := open(ctx, t, manyKernels(10_000))
		const first = `[...document.querySelector("#kernels tbody tr").cells].slice(0, 5).map((td) => td.textContent).join(" ")`
		const count = `document.getElementById("kernel-count").textContent`
		choose := func(id, value string) {
			p.eval(fmt.Sprintf(`(e => { e.value = %q; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById(%q))`, value, id))
		}
		sortBy := func(column int) {
			p.do(chromedp.Click(chromedp.CSS(fmt.Sprintf("#kernels th:nth-child(%d) button", column))))
		}
		p.want(count, "100 of 40000 lines")
		p.want(first, "void scale<7>(float*) gfx1100 7.2 64 11")
		p.want(`document.querySelector("#kernels .bad").lastChild.textContent`, "scratch 0 to 64 bytes")
		sortBy(5)
		p.want(first, "void scale<1199>(float*) gfx1100 7.2 64 203")
		sortBy(5)
		p.want(first, "void scale<0>(float*) gfx90a 6.4 64 1")
		p.do(chromedp.Click(chromedp.CSS("#kernel-more")))
		p.want(count, "200 of 40000 lines")

		choose("kernel-search", "<9999> SCALE")
		p.want(count, "4 of 4 lines")
		choose("kernel-target", "gfx1100")
		choose("kernel-release", "6.4")
		p.want(count+` + ": " + `+first, "1 of 1 lines: void scale<9999>(float*) gfx1100 6.4 64 201")
		choose("kernel-only", "changed")
		p.want(count, "0 of 0 lines")
		wantAll(t, p.details(3), "Kernels (100 of 10000)")
	})

	t.Run("markup stays text", func(t *testing.T) {
		run := gridtest.Hostile(gridtest.Markup)
		p := open(ctx, t, run)
		for i := range run.Cells {
			if text := p.details(i); !strings.Contains(text, "<script>planted()</script>") {
				t.Errorf("cell %d shows %q", i, text)
			}
			p.want("document.querySelectorAll('.planted, img, a:not([href^=\"./\"])').length + ' ' + document.scripts.length", "0 3")
		}
	})
}
