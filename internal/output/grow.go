package output

import (
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
)

// maxGrowth is the size at which a log stops growing, so that a build that prints without end cannot
// fill the disk through it.
const maxGrowth = 64 << 20

// Grow starts a log that users can follow while it is written. Save later replaces it with the final
// log, so write errors do not matter and are never returned.
func (f *Folder) Grow(name string) io.WriteCloser {
	log := &growingLog{folder: f, sum: crc32.NewIEEE()}
	temporary, err := f.stage(0o644, func(io.Writer) error { return nil })
	if err != nil {
		return log
	}
	file, err := f.root.OpenFile(temporary, os.O_WRONLY, 0)
	if err != nil {
		return log
	}
	if log.name, err = f.place(temporary, name, growing); err != nil {
		file.Close()
		return log
	}
	log.file = file
	return log
}

// DropUnsaved removes the logs that Grow started and Save has not replaced, which no result refers to.
func (f *Folder) DropUnsaved() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, unsaved := range f.unsaved {
		// One that cannot be removed goes with the next run.
		if unsaved && f.ours(name) && f.root.Remove(name) == nil {
			f.removeEmptyFolders(name)
		}
	}
}

type growingLog struct {
	folder *Folder
	name   string
	// file is nil once the log is closed, or if it could not be made.
	file *os.File
	sum  hash.Hash32
	size int
}

func (l *growingLog) Write(p []byte) (int, error) {
	if l.file == nil || l.size >= maxGrowth {
		return len(p), nil
	}
	l.append(p[:min(len(p), maxGrowth-l.size)])
	if l.size >= maxGrowth {
		l.append(fmt.Appendf(nil, "\n[gfxmatrix: the log is past %d MiB; its end will be here when the step is over]\n", maxGrowth>>20))
	}
	return len(p), nil
}

func (l *growingLog) append(p []byte) {
	written, _ := l.file.Write(p) // A full disk is for Save to report.
	l.sum.Write(p[:written])
	l.size += written
}

// Close records the log's checksum, unless Save has replaced it already.
func (l *growingLog) Close() error {
	if l.file == nil {
		return nil
	}
	l.file.Close()
	l.file = nil
	l.folder.mu.Lock()
	defer l.folder.mu.Unlock()
	if l.folder.manifest.checksums[l.name] == growing {
		_ = l.folder.manifest.add(l.name, checksum(l.sum.Sum32())) // Without it the log is still ours.
	}
	return nil
}
