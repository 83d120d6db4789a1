// Package condition runs the CEL expression in a rule's `when`.
package condition

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	// MaxBytes is the limit on an expression.
	MaxBytes = 4096
	maxCost  = 1_000_000
)

var ErrUnknown = errors.New("the condition depends on a value that is not known yet")

// A Condition is a rule's `when`. It is compiled when first needed, and is safe for concurrent use.
type Condition struct {
	text string
	// check compiles it and keeps only the paths that it reads. Most conditions never run, and the
	// collector would walk their syntax trees for the whole run.
	check   func() ([]resource.PropertyPath, error)
	program func() (cel.Program, error)
}

func New(text string) *Condition {
	c := &Condition{text: text}
	c.check = sync.OnceValues(func() ([]resource.PropertyPath, error) {
		checked, err := compile(text)
		if err != nil {
			return nil, err
		}
		return pathsRead(checked), nil
	})
	c.program = sync.OnceValues(func() (cel.Program, error) {
		checked, err := compile(text)
		if err != nil {
			return nil, err
		}
		return plan(checked)
	})
	return c
}

func (c *Condition) String() string { return c.text }

func (c *Condition) ReadsNews() bool { return strings.Contains(c.text, "news") }

func (c *Condition) ReadsTheChange() bool {
	checked, err := compile(c.text)
	if err != nil {
		return false
	}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		if reference.Name == "old" || reference.Name == "new" {
			return true
		}
	}
	return false
}

func (c *Condition) Check() error {
	_, err := c.check()
	return err
}

// Eval runs the condition. Its errors hold no property value.
func (c *Condition) Eval(before, after resource.PropertyValue, olds, news resource.PropertyMap) (bool, error) {
	program, err := c.program()
	if err != nil {
		return false, err
	}
	in := input{variables: map[string]any{}}
	in.bind("old", before)
	in.bind("new", after)
	// Few conditions read the whole resource, and it can be large.
	if strings.Contains(c.text, "olds") {
		in.bindResource("olds", olds)
	}
	if c.ReadsNews() {
		in.bindResource("news", news)
	}
	variables, err := cel.PartialVars(in.variables, in.unknowns...)
	if err != nil {
		return false, fmt.Errorf("preparing the condition: %w", err)
	}
	result, _, err := program.Eval(variables)
	if err != nil {
		return false, fmt.Errorf("the condition failed: %s (old is %s, and new is %s)",
			failure(err), kindOf(in.variables["old"]), kindOf(in.variables["new"]))
	}
	if types.IsUnknown(result) {
		return false, ErrUnknown
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, notBoolean(result.Type().TypeName())
	}
	return bool(holds), nil
}

// failure says what went wrong in words of our own, since CEL's quote keys and values.
func failure(err error) string {
	var cancelled interpreter.EvalCancelledError
	if errors.As(err, &cancelled) {
		return fmt.Sprintf("it went past the cost limit of %d; use fewer nested loops, or a helper", maxCost)
	}
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(err.Error(), p) })
	}
	switch {
	case starts("no such key", "no such attribute"):
		return "it reads a key that is not there; test for it first, as in has(news.name) && ..."
	case starts("no such overload", "got '", "unsupported"):
		return "an operator or function met a type that it does not take; " +
			"an unset value may be null, so test for that first, as in old != null && ..."
	case starts("index out of", "invalid substring"):
		return "an index is out of range; test size() first"
	case starts("division by zero", "modulus by zero"):
		return "it divides by zero"
	case starts("type conversion error", "invalid RFC 3339", "invalid UTF-8"):
		return "a value cannot be converted to the type asked for; test it first, as with matches()"
	case starts("error parsing regexp"):
		return "a regular expression is not valid"
	}
	return "a function refused its arguments"
}

func notBoolean(typeName string) error {
	return fmt.Errorf("the condition is not a boolean but of type %s; compare it with something, as in new > old",
		typeName)
}
