package pulumi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const StdinName = "-"

const maxBytes = 1 << 30

var errTooLarge = errors.New("it is larger than the limit of 1 GiB")

func ParseFileOrStdin[T any](name string, stdin io.Reader, parse func(io.Reader) (T, error)) (T, error) {
	result, err := readOutput(name, stdin, parse)
	if err == nil {
		return result, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		err = errTooLarge
	}
	if name == StdinName {
		name = "standard input"
	}
	return result, fmt.Errorf("%s: %w", name, err)
}

func readOutput[T any](name string, r io.Reader, parse func(io.Reader) (T, error)) (T, error) {
	var none T
	if name != StdinName {
		file, err := os.Open(name)
		if err != nil {
			return none, err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
			return none, errTooLarge
		}
		r = file
	}
	// Windows PowerShell's > writes UTF-16.
	return parse(transform.NewReader(http.MaxBytesReader(nil, io.NopCloser(r), maxBytes), unicode.BOMOverride(transform.Nop)))
}

func DecodeJSON(r io.Reader, v any) error {
	dec := json.NewDecoder(r)
	err := dec.Decode(v)
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case errors.As(err, &syntax):
		return fmt.Errorf("%w at byte %d", ExplainJSON(err), syntax.Offset)
	case err != nil:
		return ExplainJSON(err)
	}
	end := dec.InputOffset()
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("something follows the end of the JSON at byte %d", end)
	}
	return nil
}

// ExplainJSON rewords an error from the middle of a JSON document. Those of encoding/json quote the input.
func ExplainJSON(err error) error {
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is cut off before the end of the JSON")
	case errors.As(err, new(*json.SyntaxError)):
		return errors.New("it is not valid JSON")
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Errorf("its field %s holds the wrong kind of JSON value", mistyped.Field)
	case errors.As(err, &mistyped):
		return errors.New("it holds the wrong kind of JSON value")
	}
	return err
}
