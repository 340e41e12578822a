package plan

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Ids become file names, which may have 255 bytes. These limits leave room for prefixes and suffixes.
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

// id names a cell. It depends only on the cell and the configuration, so every selection gives the same.
func (m *matrix) id(c *gridCell) string {
	parts := []string{safePart(c.row.Name, c.row.Name, startsTarget.MatchString(c.row.Name)), featureWords.Replace(c.GFX)}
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

// safePart makes part safe for file names and shells. If that changes it, or if it is ambiguous, a
// hash of exact is appended to keep it unique.
func safePart(part, exact string, ambiguous bool) string {
	safe := strings.Trim(unsafeInID.ReplaceAllString(part, "-"), "-.")
	if safe == part && len(part) <= maxPartLength && !ambiguous {
		return part
	}
	return withHash(safe, exact, maxPartLength)
}

func withHash(readable, exact string, length int) string {
	hash := sha256.Sum256([]byte(exact))
	suffix := fmt.Sprintf("-%x", hash[:5])
	return strings.TrimPrefix(readable[:min(len(readable), length-len(suffix))]+suffix, "-")
}

// clashingParts finds the values that would give the same part of an id. It ignores case, as file
// names do on macOS: -Os and -OS must not share a log.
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
