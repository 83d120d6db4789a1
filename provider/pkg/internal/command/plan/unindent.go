package plan

import (
	"bytes"
	"io"
)

// unindented drops the spaces that follow a line break, where JSON gives them no meaning. They are
// half of what the CLI prints, and encoding/json would scan each of them twice.
type unindented struct{ r io.Reader }

func (u unindented) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	kept := 0
	for rest := p[:n]; len(rest) > 0; rest = bytes.TrimLeft(rest, " ") {
		end := bytes.IndexByte(rest, '\n') + 1
		if end == 0 {
			end = len(rest)
		}
		kept += copy(p[kept:], rest[:end])
		rest = rest[end:]
	}
	return kept, err
}
