package agent

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	followEvery = 200 * time.Millisecond
	chunkBytes  = 256 << 10
)

// followLogs sends the growing logs of running jobs to a socket, until the other end closes it. It runs in
// a container of its own, because the engine returns a command's output only when the command has ended.
func followLogs(dir, prefix, socket string) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	closed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(closed)
	}()
	chunks, sent := json.NewEncoder(conn), map[string]int64{}
	buffer := make([]byte, chunkBytes)
	for {
		entries, _ := os.ReadDir(dir) // The next round tries again.
		for _, entry := range entries {
			attempt, isLog := strings.CutSuffix(entry.Name(), logSuffix)
			if !isLog || !strings.HasPrefix(attempt, prefix) {
				continue
			}
			text := readAt(filepath.Join(dir, entry.Name()), sent[attempt], buffer)
			if len(text) == 0 {
				continue
			}
			sent[attempt] += int64(len(text))
			if err := chunks.Encode(job.LogChunk{Attempt: attempt, Text: text}); err != nil {
				return err
			}
		}
		select {
		case <-closed:
			return nil
		case <-time.After(followEvery):
		}
	}
}

// readAt returns nothing if the log is gone, as it is once its job has ended.
func readAt(name string, offset int64, buffer []byte) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	n, _ := file.ReadAt(buffer, offset)
	return buffer[:n]
}
