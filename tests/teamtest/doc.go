// Package teamtest tests `holdfast init` and `holdfast status` with the real Pulumi CLI.
package teamtest
