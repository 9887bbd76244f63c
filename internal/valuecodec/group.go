package valuecodec

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"
)

// Group is a set of variables that share memory, and so are saved and restored together.
type Group struct {
	Members []Member

	env       *environment
	variables []Variable
	blocks    []region // Disjoint, and sorted by address.
}

// Member lists what the decoding process must register to restore one variable of a [Group].
type Member struct {
	Name string
	// Types are the named types behind interfaces, as "import/path.Name".
	Types []string
	// Symbols are names that were given to [RegisterSymbol].
	Symbols []string
}

// Partition divides variables into groups that share no memory. A variable that cannot be saved, or that refers to more
// than maxBytes, is in no group, and rejected has an [UnsupportedError] or a [SizeError] under its name.
// The variables must not overlap, and must not change until their groups are encoded.
func Partition(variables []Variable, maxBytes int64) (groups []*Group, rejected map[string]error) {
	env := &environment{
		registry:        snapshotRegistry(),
		registeredTypes: typeSet{},
		layouts:         layoutCache{},
		maxBytes:        maxBytes,
	}
	env.registeredTypes.add(env.registry.types...)
	rejected = map[string]error{}
	var scanners []*scanner
	for _, variable := range variables {
		if s, err := scanVariable(env, variable); err != nil {
			rejected[variable.Name] = err
		} else {
			scanners = append(scanners, s)
		}
	}
	for _, component := range findConnectedComponents(scanners) {
		group, err := newGroup(env, component)
		if err == nil {
			groups = append(groups, group)
			continue
		}
		for _, s := range component {
			rejected[s.variable.Name] = err
		}
	}
	return groups, rejected
}

func newGroup(env *environment, scanners []*scanner) (*Group, error) {
	var regions []region
	for _, s := range scanners {
		regions = append(regions, s.regions...)
	}
	blocks, err := mergeRegions(regions)
	if err != nil {
		return nil, err
	}
	for _, r := range regions {
		// A pointer to a field of another variable's struct needs that struct's type, even without the variable.
		if block := blocks[findBlock(blocks, r.address)]; block.owner != r.owner && block.elementType != r.elementType {
			r.owner.addTypeDependency(block.elementType)
		}
	}
	group := &Group{env: env, blocks: blocks}
	for _, s := range scanners {
		group.variables = append(group.variables, s.variable)
		group.Members = append(group.Members, Member{
			Name:    s.variable.Name,
			Types:   slices.Sorted(maps.Keys(s.typeNames)),
			Symbols: slices.Sorted(maps.Keys(s.symbolNames)),
		})
	}
	return group, nil
}

// findConnectedComponents groups the scanners whose regions overlap or that found the same map.
func findConnectedComponents(scanners []*scanner) (components [][]*scanner) {
	parents := map[*scanner]*scanner{}
	findRoot := func(s *scanner) *scanner {
		for parents[s] != nil {
			s = parents[s]
		}
		return s
	}
	union := func(a, b *scanner) {
		if a, b = findRoot(a), findRoot(b); a != b {
			parents[b] = a
		}
	}

	var regions []region
	mapOwners := map[unsafe.Pointer]*scanner{}
	for _, s := range scanners {
		regions = append(regions, s.regions...)
		for pointer := range s.maps {
			mapOwners[pointer] = cmp.Or(mapOwners[pointer], s)
			union(mapOwners[pointer], s)
		}
	}
	sortRegions(regions)
	var end uintptr
	for index, r := range regions {
		if r.start() < end {
			union(regions[index-1].owner, r.owner)
		}
		end = max(end, r.end())
	}

	componentIndices := map[*scanner]int{}
	for _, s := range scanners {
		root := findRoot(s)
		if _, found := componentIndices[root]; !found {
			componentIndices[root] = len(components)
			components = append(components, nil)
		}
		components[componentIndices[root]] = append(components[componentIndices[root]], s)
	}
	return components
}

// sortRegions orders regions by address, with a region before those that it contains.
func sortRegions(regions []region) {
	slices.SortFunc(regions, func(a, b region) int {
		if a.address != b.address {
			return cmp.Compare(a.start(), b.start())
		}
		return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(b.elementType.Size(), a.elementType.Size()))
	})
}

// mergeRegions sorts regions, and returns the disjoint blocks that cover them.
func mergeRegions(regions []region) (blocks []region, err error) {
	sortRegions(regions)
	for _, r := range regions {
		if len(blocks) == 0 || r.start() >= blocks[len(blocks)-1].end() {
			blocks = append(blocks, r)
			continue
		}
		last := &blocks[len(blocks)-1]
		if r.end() <= last.end() {
			continue
		}
		if r.elementType != last.elementType {
			return nil, &UnsupportedError{Description: "overlapping slices of different types"}
		}
		last.count += int((r.end() - last.end()) / r.elementType.Size())
	}
	return blocks, nil
}

// findBlock returns the index of the first block that ends after address, or len(blocks).
func findBlock(blocks []region, address unsafe.Pointer) int {
	index, _ := slices.BinarySearchFunc(blocks, uintptr(address), func(block region, target uintptr) int {
		return cmp.Compare(block.end()-1, target)
	})
	return index
}
