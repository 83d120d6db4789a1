// Package oldestcli tests Holdfast on the oldest Pulumi that it supports, which has no --ignore-protect.
package oldestcli
