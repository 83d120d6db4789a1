// Package sdks checks the declarations and the lists of types against the Python SDKs of Pulumi's own packages.
// `make test_sdks` runs it.
package sdks
