package source

import (
	"hash/crc32"
	"path"
	"strconv"
)

// A large source is also split into parts, made of hard links, which go to the engine one by one. When
// one file of an upload has changed, the engine copies the whole upload again and opens all of its new
// files at once. Parts keep both costs small.
const (
	filesPerPart = 2048
	bytesPerPart = 64 << 20
	maxParts     = 64
	// A folder with more entries than wideFolder is spread over the parts. Any other stays in one.
	wideFolder = 256
)

// divide gives each entry its part, and names the parts. A small source has none. An entry's part
// depends only on its name, so an edit or a new file leaves the other parts as they were.
func divide(entries []*entry) []string {
	var bytes int64
	width := map[string]int{}
	for _, e := range entries {
		bytes += e.stamp.Size
		width[path.Dir(e.name)]++
	}
	count := 1
	for count < maxParts && (len(entries) > count*filesPerPart || bytes > int64(count)*bytesPerPart) {
		count *= 2
	}
	if count == 1 {
		return nil
	}
	parts := make([]string, count)
	for i := range parts {
		parts[i] = "part-" + strconv.Itoa(i)
	}
	for _, e := range entries {
		key := path.Dir(e.name)
		if width[key] > wideFolder {
			key = e.name
		}
		e.part = parts[crc32.ChecksumIEEE([]byte(key))%uint32(count)]
	}
	return parts
}
