package condition

// by compares two values through a parser whose results are equal only if the meanings are.
func by[T comparable](parse func(any) (T, bool), a, b any) bool {
	x, okA := parse(a)
	y, okB := parse(b)
	return okA && okB && x == y
}
