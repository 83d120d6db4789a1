// Package bench measures Holdfast in turn with the stock provider, and prints a Markdown table.
// `make bench` runs it, and docs/performance.md gives the method. It reads /proc, so it needs Linux.
//
//	go test ./tests/bench -run '^$' -bench . -benchtime 1x -timeout 30m -rows preview,start -rounds 3
package bench
