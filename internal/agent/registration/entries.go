package registration

// With -fgpu-rdc, clang's new offload driver registers the names in a loop over a table. These are
// the table's layouts, by the name of its section.
var entryLayouts = map[string]struct{ bytes, name, size uint64 }{
	"hip_offloading_entries": {bytes: 32, name: 8, size: 16},  // Up to clang 19.
	"llvm_offload_entries":   {bytes: 56, name: 24, size: 32}, // From clang 20, shared with OpenMP and CUDA.
}

// isForHIP reads the language of an entry in the shared table. HIP is 3 in clang 20, and 4 later.
func isForHIP(memory *memory, entry uint64) bool {
	language := uint16(memory.word(entry+8) >> 16)
	return language == 3 || language == 4
}

// addOffloadEntries gives the names in that table to the one unit whose constructor showed none.
func addOffloadEntries(memory *memory, units []Unit) {
	var unread []*Unit
	for i := range units {
		if len(units[i].Kernels)+len(units[i].Variables) == 0 {
			unread = append(unread, &units[i])
		}
	}
	if len(unread) != 1 {
		return
	}
	unit := unread[0]
	for _, section := range memory.sections {
		layout, isTable := entryLayouts[section.Name]
		if !isTable {
			continue
		}
		for entry := range memory.records(section, layout.bytes) {
			name, found := memory.text(memory.word(entry + layout.name))
			switch {
			case !found || section.Name == "llvm_offload_entries" && !isForHIP(memory, entry):
				continue
			case memory.word(entry+layout.size) == 0:
				unit.Kernels = append(unit.Kernels, name)
			default:
				unit.Variables = append(unit.Variables, name)
			}
			unit.Incomplete = false
		}
	}
}
