// Package bench measures each command, in turn with the same job without Holdfast, and prints a row of a Markdown table
// for each. docs/performance.md gives the method. It needs Linux, and `make bench` runs it.
package bench
