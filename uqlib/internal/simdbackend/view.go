package simdbackend

import (
	"cmp"
	"math"
	"slices"
	"unsafe"
)

// view interprets a buffer as a tensor. Strides count values, and may be zero or negative.
type view struct {
	buffer        *buffer
	start         int
	dims, strides []int
}

func newRowMajorView(b *buffer, dims ...int) view {
	strides := make([]int, len(dims))
	stride := 1
	for axis, dim := range slices.Backward(dims) {
		strides[axis] = stride
		stride *= dim
	}
	return view{b, 0, dims, strides}
}

func countElements(dims []int) int {
	count := 1
	for _, dim := range dims {
		count *= dim
	}
	return count
}

func (v view) rank() int { return len(v.dims) }

func (v view) size() int { return countElements(v.dims) }

// index returns the arena index of the view's first value. It is valid after allocation.
func (v *view) index() int { return v.buffer.offset + v.start }

// getBasePointer returns the address of the buffer of v, or nil if v has none.
func (f *frame) getBasePointer(v *view) unsafe.Pointer {
	if v.buffer == nil {
		return nil
	}
	return unsafe.Pointer(&f.arena[v.buffer.offset])
}

// selectElements returns the elements of values at the given indices.
func selectElements(values, indices []int) []int {
	selected := make([]int, len(indices))
	for i, index := range indices {
		selected[i] = values[index]
	}
	return selected
}

// selectAxes returns the view with only the given axes, in the given order.
func (v view) selectAxes(axes ...int) view {
	return view{v.buffer, v.start, selectElements(v.dims, axes), selectElements(v.strides, axes)}
}

// unpermuteAxes is the inverse of selectAxes for a permutation.
func (v view) unpermuteAxes(permutation ...int) view {
	inverse := make([]int, len(permutation))
	for i, axis := range permutation {
		inverse[axis] = i
	}
	return v.selectAxes(inverse...)
}

// listOtherAxes returns the axes below rank that are in none of the excluded lists.
func listOtherAxes(rank int, excluded ...[]int) (axes []int) {
	excludedAxes := slices.Concat(excluded...)
	for axis := range rank {
		if !slices.Contains(excludedAxes, axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// sortAxesByLayout orders axes from outermost to innermost in memory. Broadcast and unit axes come first.
func (v view) sortAxesByLayout(axes []int) []int {
	getSortKey := func(axis int) int {
		if v.dims[axis] == 1 || v.strides[axis] == 0 {
			return math.MaxInt
		}
		return max(v.strides[axis], -v.strides[axis])
	}
	return slices.SortedStableFunc(
		slices.Values(axes),
		func(a, b int) int { return cmp.Compare(getSortKey(b), getSortKey(a)) },
	)
}

// getLayout returns all axes, from outermost to innermost in memory.
func (v view) getLayout() []int { return v.sortAxesByLayout(listOtherAxes(v.rank())) }

// broadcastInDim repeats the view to fill dims. Its axis i becomes axes[i].
func (v view) broadcastInDim(dims, axes []int) view {
	result := view{v.buffer, v.start, dims, make([]int, len(dims))}
	for i, axis := range axes {
		if v.dims[i] > 1 {
			result.strides[axis] = v.strides[i]
		}
	}
	return result
}

// broadcastTo repeats a scalar, or the axes of length one, to fill dims.
func (v view) broadcastTo(dims []int) view { return v.broadcastInDim(dims, listOtherAxes(v.rank())) }

// removeBroadcast shortens every broadcast axis to length one.
func (v view) removeBroadcast() view {
	v.dims = slices.Clone(v.dims)
	for axis, stride := range v.strides {
		if stride == 0 {
			v.dims[axis] = 1
		}
	}
	return v
}

// slicing gives the first index and the step along each axis. Nil steps are all one.
type slicing struct{ starts, steps []int }

func (v view) slice(s slicing, dims []int) view {
	result := view{v.buffer, v.start, dims, slices.Clone(v.strides)}
	for axis, start := range s.starts {
		result.start += start * v.strides[axis]
		if s.steps != nil {
			result.strides[axis] *= s.steps[axis]
		}
	}
	return result
}

// sliceAxis restricts one axis to the indices [start, end).
func (v view) sliceAxis(axis, start, end int) view {
	v.dims = slices.Clone(v.dims)
	v.dims[axis] = end - start
	v.start += start * v.strides[axis]
	return v
}

func (v view) reverse(axes []int) view {
	v.strides = slices.Clone(v.strides)
	for _, axis := range axes {
		v.start += (v.dims[axis] - 1) * v.strides[axis]
		v.strides[axis] *= -1
	}
	return v
}

// coalesce drops the axes of length one, and merges adjacent axes that one stride can traverse.
func (v view) coalesce() view {
	result := view{buffer: v.buffer, start: v.start}
	for axis, dim := range v.dims {
		switch last := result.rank() - 1; {
		case dim == 1:
		case last >= 0 && result.strides[last] == dim*v.strides[axis]:
			result.dims[last] *= dim
			result.strides[last] = v.strides[axis]
		default:
			result.dims = append(result.dims, dim)
			result.strides = append(result.strides, v.strides[axis])
		}
	}
	return result
}

// splitInnermost coalesces the view, and separates its innermost axis from the others.
func (v view) splitInnermost() (outer view, length, stride int) {
	v = v.coalesce()
	last := v.rank() - 1
	if last < 0 {
		return v, 1, 1
	}
	return view{v.buffer, v.start, v.dims[:last], v.strides[:last]}, v.dims[last], v.strides[last]
}

// isContiguous reports whether the values are adjacent and in row-major order.
func (v view) isContiguous() bool {
	outer, _, stride := v.splitInnermost()
	return outer.rank() == 0 && stride == 1
}

// reshape returns the view with other dimensions, or false if that requires a copy.
func (v view) reshape(dims ...int) (view, bool) {
	source := v.coalesce()
	result := view{v.buffer, v.start, dims, make([]int, len(dims))}
	sourceAxis := 0
	for axis, dim := range dims {
		if dim == 1 {
			continue
		}
		if source.dims[sourceAxis]%dim != 0 {
			return v, false
		}
		source.dims[sourceAxis] /= dim
		result.strides[axis] = source.dims[sourceAxis] * source.strides[sourceAxis]
		if source.dims[sourceAxis] == 1 {
			sourceAxis++
		}
	}
	return result, true
}

// listOffsets returns the offset of each value from the first, in row-major order.
func (v view) listOffsets() []int {
	offsets := []int{0}
	for axis, dim := range v.dims {
		expanded := make([]int, 0, len(offsets)*dim)
		for _, offset := range offsets {
			for i := range dim {
				expanded = append(expanded, offset+i*v.strides[axis])
			}
		}
		offsets = expanded
	}
	return offsets
}
