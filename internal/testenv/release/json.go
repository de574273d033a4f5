package release

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Lost lists the paths at which later JSON lacks or changes what earlier JSON had. It may have more members.
func Lost(t testing.TB, earlier, later string) []string {
	t.Helper()
	var before, after any
	check(t, json.Unmarshal([]byte(earlier), &before))
	check(t, json.Unmarshal([]byte(later), &after))
	return lost("$", before, after)
}

func lost(path string, before, after any) (paths []string) {
	switch before := before.(type) {
	case map[string]any:
		members, _ := after.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			paths = append(paths, lost(path+"."+name, before[name], members[name])...)
		}
	case []any:
		entries, _ := after.([]any)
		if len(entries) != len(before) {
			return []string{path}
		}
		for i := range before {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), before[i], entries[i])...)
		}
	default:
		if before != after {
			return []string{path}
		}
	}
	return paths
}
