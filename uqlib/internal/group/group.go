// Package group partitions slices by key.
package group

// By returns the items of each key, in the order in which the keys first appear.
func By[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	indices := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := indices[k]; !seen {
			indices[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[indices[k]] = append(groups[indices[k]], item)
	}
	return groups
}

// Distinct returns the first item of each key, in order.
func Distinct[T any, K comparable](items []T, key func(T) K) (distinct []T) {
	for _, equalItems := range By(items, key) {
		distinct = append(distinct, equalItems[0])
	}
	return distinct
}
