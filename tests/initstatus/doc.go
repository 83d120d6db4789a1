// Package initstatus tests `holdfast init` and `holdfast status` with the real Pulumi CLI.
package initstatus
