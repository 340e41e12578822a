package cells

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// An id has to leave room in a file name, of 255 bytes, for what is added to it.
const (
	maxIDLength   = 120
	maxPartLength = 48
)

var (
	unsafeInID   = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	featureWords = strings.NewReplacer(":", "-", "xnack+", "xnack-on", "xnack-", "xnack-off", "ecc+", "ecc-on", "ecc-", "ecc-off")
	// A part that holds one of these reads like the start of another part.
	startsTarget = regexp.MustCompile(`(?i)_gfx`)
	startsAxis   = regexp.MustCompile(`_.*-`)
)

// id depends on the cell and the file's keys, never on which other cells are selected.
func (m *matrix) id(c *Cell) string {
	parts := []string{safePart(c.Row.Name, c.Row.Name, startsTarget.MatchString(c.Row.Name)), featureWords.Replace(c.GFX)}
	for _, key := range slices.Sorted(maps.Keys(c.Axes)) {
		value := c.Axes[key]
		part := key + "-" + value
		ambiguous := m.clashing[strings.ToLower(part)] || startsAxis.MatchString(value)
		parts = append(parts, safePart(part, key+"="+value, ambiguous))
	}
	id := strings.Join(parts, "_")
	if len(id) > maxIDLength {
		return withHash(id, id, maxIDLength)
	}
	return id
}

// safePart ends in a hash of exact where part had to be changed, or could stand for something else.
func safePart(part, exact string, ambiguous bool) string {
	safe := strings.Trim(unsafeInID.ReplaceAllString(part, "-"), "-.")
	if safe == part && len(part) <= maxPartLength && !ambiguous {
		return part
	}
	return withHash(safe, exact, maxPartLength)
}

func withHash(readable, exact string, length int) string {
	sum := sha256.Sum256([]byte(exact))
	suffix := fmt.Sprintf("-%x", sum[:5])
	return strings.TrimPrefix(readable[:min(len(readable), length-len(suffix))]+suffix, "-")
}

// clashingParts ignores case, as file names do on macOS: -Os and -OS must not share a log.
func clashingParts(keys []axis) map[string]bool {
	first, clashing := map[string]string{}, map[string]bool{}
	for _, key := range keys {
		for _, value := range key.values {
			part, exact := strings.ToLower(key.name+"-"+value), key.name+"="+value
			if earlier, ok := first[part]; !ok {
				first[part] = exact
			} else if earlier != exact {
				clashing[part] = true
			}
		}
	}
	return clashing
}
