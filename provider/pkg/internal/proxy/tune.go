package proxy

import "runtime"

// tune fits the runtime to a relay, until done is called. It sets no variable, which the plugin would inherit.
func tune() (done func()) {
	// A call is a chain of hand-overs between goroutines. With a second processor, each wakes a thread.
	runtime.GOMAXPROCS(1)
	// The ballast counts as live heap, so the collector waits for this much more garbage. It is never
	// written to, and unlike a higher GOGC it does not multiply the memory that a huge message takes.
	ballast := make([]byte, 16<<20)
	return func() { runtime.KeepAlive(ballast) }
}
