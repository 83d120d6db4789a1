// Package released holds every build to what the first release did. Its test data was written by that release,
// at commit 2d411cd, and is never written again.
package released
