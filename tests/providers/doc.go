// Package providers tests `holdfast run` in front of real providers that were built without Holdfast.
//
// PostgreSQL, tls and random are part of `make test`. Kubernetes, AWS and Google need large downloads and a long
// build, so their tests have the build tag wild, which `make test_wild` sets.
package providers
