// Package run tests `holdfast run` with the real Pulumi CLI.
package run
