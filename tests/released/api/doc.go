// Package api is a program written against the first release of the library. It is a module of its own, so that
// it can reach nothing internal. A name that it uses must go on compiling, with the same meaning: add to it, and
// never change it.
package api
