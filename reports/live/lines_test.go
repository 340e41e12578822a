package live_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

func send(t *testing.T, log io.Writer, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if n, err := io.WriteString(log, piece); n != len(piece) || err != nil {
			t.Fatalf("wrote %d bytes of %q: %v", n, piece, err)
		}
	}
}

func TestVerbosePrintsWholeLinesUnderTheirID(t *testing.T) {
	for verbose, want := range map[bool]string{true: "b | other\na | héllo\na | red\na | no end\n", false: ""} {
		var out strings.Builder
		view := live.Start(&out, waiting(), live.Options{Verbose: verbose})
		a, b := view.Follow("a"), view.Follow("b")
		send(t, a, "h\xc3")
		send(t, b, "other\n")
		send(t, a, "\xa9llo\r", "\n\x1b[3", "1mred\nno end")
		a.Close()
		b.Close()
		view.Stop()
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestVerboseLinesStayText(t *testing.T) {
	var out strings.Builder
	view := live.Start(&out, waiting(), live.Options{Verbose: true})
	log := view.Follow(gridtest.Markup)
	send(t, log, strings.Split(gridtest.Markup, "")...)
	log.Close()
	view.Stop()
	if !strings.Contains(out.String(), "| ::warning::planted\n") {
		t.Errorf("the text is gone: %q", out.String())
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if strings.ContainsFunc(line, unicode.IsControl) || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("this is more than text: %q", line)
		}
	}
}

func TestVerboseLinesGoAboveTheGrid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		run := waiting()
		view := live.Start(&s, run, live.Options{Terminal: true, Verbose: true})
		s.after(time.Millisecond)
		view.CellActivity(run.Cells[0].ID, "build 85/340")
		view.CellProgress(run.Cells[0].ID, 25)
		log := view.Follow("a")
		send(t, log, "first\n")
		frame := s.after(200 * time.Millisecond)
		if !strings.HasPrefix(frame, "\r"+ansi.EraseScreenBelow+"a | first\r\n ROCm") || !strings.Contains(frame, " 25% 0:00") ||
			!strings.HasSuffix(frame, ansi.CursorUp(len(lines(frame))-2)) {
			t.Errorf("got %q", frame)
		}
		send(t, log, "last\n")
		view.Stop()
		if last := s.after(0); last != "\r"+ansi.EraseScreenBelow+"a | last\r\n"+ansi.ShowCursor {
			t.Errorf("the terminal is left with %q", last)
		}
	})
}

func TestPipeIsToldOfLongWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		run := waiting()
		view := live.Start(&s, run, live.Options{})
		view.RowActivity("6.2", "pull")
		view.CellActivity(run.Cells[0].ID, "build 1/340")
		time.Sleep(15 * time.Second)
		view.CellActivity(run.Cells[0].ID, "build 12/340")
		s.after(2 * time.Minute)
		view.Stop()
		want := []string{
			"... 6.2: pull (0:10)\n", "... 6.0.0_gfx90a: build 1/340 (0:10)\n",
			"... 6.0.0_gfx90a: build 12/340 (0:40)\n", "... 6.2: pull (2:10)\n",
		}
		if diff := cmp.Diff(want, s.writes); diff != "" {
			t.Error(diff)
		}
	})
}
