// Package simdbackend is a compiler for small float32 graphs, behind GoMLX's backend interface.
//
// GoMLX's Go backend builds and validates every graph while a recorder copies it. If every operation
// has a kernel here, the graph is compiled to a fixed sequence of steps that run on one core in one
// arena. Otherwise it falls back to the Go backend. DEEPUQ_SIMD_DEBUG=1 logs which, and why.
//
// The passes are:
//
//   - record.go builds the graph of nodes.
//   - fuse.go eliminates dead nodes, and fuses multiply-adds and the epilogues of products.
//   - lower.go turns nodes into steps. Layout operations become strided views, and elementwise
//     operations are fused into loops (elementwise.go). Products, convolutions, pools and sums
//     become tiles (product.go), with sparse.go and winograd.go as special cases.
//   - arena.go allocates buffers by liveness.
//   - program.go assembles each fused loop for the vector interpreter.
//
// The kernels are Go assembly for AVX-512, AVX2 and NEON, all written by ./generate from one description.
package simdbackend

//go:generate go run ./generate
