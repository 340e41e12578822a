package grid

import (
	"io"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Tone is what a colour means. The HTML report uses the values as class names.
type Tone string

// The tones.
const (
	Plain     Tone = ""
	Strong    Tone = "strong"
	Faint     Tone = "faint"
	Good      Tone = "good"
	Warning   Tone = "warning"
	Bad       Tone = "bad"
	Crashed   Tone = "crashed"
	Tolerated Tone = "tolerated"
)

// Palette colours text for a terminal. The nil Palette leaves it as it is.
type Palette map[Tone]lipgloss.Style

// NewPalette uses the terminal's own basic colours, which suit its background without asking for it.
func NewPalette(color bool) Palette {
	if !color {
		return nil
	}
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	style := renderer.NewStyle()
	return Palette{
		Strong:    style.Bold(true),
		Faint:     style.Faint(true),
		Good:      style.Foreground(lipgloss.Color("2")),
		Warning:   style.Foreground(lipgloss.Color("3")),
		Bad:       style.Foreground(lipgloss.Color("1")).Bold(true),
		Crashed:   style.Foreground(lipgloss.Color("5")).Bold(true),
		Tolerated: style.Foreground(lipgloss.Color("6")),
	}
}

// Paint colours one line.
func (p Palette) Paint(tone Tone, text string) string {
	if style, ok := p[tone]; ok && text != "" {
		return style.Render(text)
	}
	return text
}

// Series joins marks with dots, on as many lines of the width as it takes.
func (p Palette) Series(marks []Mark, width int) []string {
	const separator = " · "
	var lines []string
	for _, mark := range marks {
		text, last := p.Paint(mark.Tone, mark.String()), len(lines)-1
		if last >= 0 && lipgloss.Width(lines[last]+separator+text) <= width {
			lines[last] += separator + text
		} else {
			lines = append(lines, text)
		}
	}
	return lines
}
