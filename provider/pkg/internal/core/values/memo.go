package values

import "sync"

// Memo returns compute, which then runs once for each key. It is safe for concurrent use.
func Memo[K comparable, V any](compute func(K) V) func(K) V {
	var results sync.Map
	return func(key K) V {
		result, known := results.Load(key)
		if !known {
			result, _ = results.LoadOrStore(key, sync.OnceValue(func() V { return compute(key) }))
		}
		return result.(func() V)()
	}
}
