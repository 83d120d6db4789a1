package proxy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPortLine(t *testing.T) {
	for _, line := range []string{"1234\n", "1234\r\n", " 1234 \n", "\x1b]9;4;3;\x1b\\\x1b]9;4;0;\x1b\\1234\n"} {
		assert.Equal(t, []string{line, "1234"}, portLine.FindStringSubmatch(line))
	}
	for _, line := range []string{"\n", "panic: 1234\n", "12 34\n"} {
		assert.NotRegexp(t, portLine, line)
	}
}
