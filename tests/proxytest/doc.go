// Package proxytest tests `holdfast run` with the real Pulumi CLI.
package proxytest
