package pulumi

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

type named struct {
	Name string `json:"name"`
}

func parse(r io.Reader) (v named, err error) {
	err = DecodeJSON(r, &v)
	return v, err
}

func TestEncodings(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		text, err := enc.NewEncoder().String("{\"name\": \"café 😀\"}\r\n")
		require.NoError(t, err)
		got, err := ParseFileOrStdin(StdinName, strings.NewReader(text), parse)
		require.NoError(t, err)
		assert.Equal(t, "café 😀", got.Name)
	}
}

func TestErrorsNameTheCauseAndQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		" \n":               "it is empty",
		`{"name": "secr`:    "it is cut off before the end of the JSON",
		`{"name": secret}`:  "it is not valid JSON at byte 10",
		`{"name": 424242}`:  "its field name holds the wrong kind of JSON value",
		`["secret"]`:        "it holds the wrong kind of JSON value",
		`{"name": "a"} {}`:  "something follows the end of the JSON at byte 13",
		`{"name": "a"} end`: "something follows the end of the JSON at byte 13",
	} {
		_, err := ParseFileOrStdin(StdinName, strings.NewReader(text), parse)
		assert.EqualError(t, err, "standard input: "+want)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "preview.json")
	_, err := ParseFileOrStdin(file, nil, parse)
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.Equal(t, 1, strings.Count(err.Error(), file))

	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Truncate(file, maxBytes+1))
	_, err = ParseFileOrStdin(file, nil, parse)
	require.ErrorIs(t, err, errTooLarge)
}

func TestAPipePastTheLimitFails(t *testing.T) {
	_, err := ParseFileOrStdin(StdinName, endless{}, func(r io.Reader) (int64, error) { return io.Copy(io.Discard, r) })
	require.ErrorIs(t, err, errTooLarge)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }
