// Package weights holds the trained runs that ship with deepuq, as the files of a store. `make weights` writes them.
//
// They are embedded, unless the build tag externalweights is set: then they are read from $DEEPUQ_SOURCE/weights.
// Notebook cells use that tag, which shortens linking.
package weights
