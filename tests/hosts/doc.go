// Package hosts runs programs under the language hosts of an installed Pulumi. `make test_hosts` runs it.
package hosts
