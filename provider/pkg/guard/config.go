package guard

import (
	"sync"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
)

// configChange is what DiffConfig has told the engine in this run.
type configChange struct {
	mu sync.Mutex
	// replacements counts the answers that replace the provider, and latest is the cause of the last.
	replacements int
	latest       explain.Cause
}

func (c *configChange) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replacements
}

func (c *configChange) cause() explain.Cause {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}
