// Package compatibility holds every build to what the releases did. They wrote its test data, which is never written again:
// testdata/project at commit 9a8cd51 and testdata/protected at commit a83230a, both less Pulumi's source positions, and
// the rest at commit 2d411cd.
package compatibility
