package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const (
	maxText  = 1 << 20
	maxValue = 128 << 20
)

var (
	errNotPreview = errors.New("it is not the output of `pulumi preview --json`")
	errText       = errors.New("it holds more than 1 MiB of text outside JSON, so it is not the output of `pulumi preview --json`")
	errCLI        = errors.New("the preview failed: Pulumi printed an error beside the JSON; " + seeErrors)

	// errorLine allows for colours, and for the "pulumi : " that PowerShell puts before standard error.
	errorLine = regexp.MustCompile(`(?im)^(\x1b\[[0-9;]*m)*(\S+ : )?(error|panic)(\x1b\[[0-9;]*m)*:`)
	jsonArray = regexp.MustCompile(`^\[\s*($|\{)`)
)

// A scanner finds the JSON objects among the lines that the CLI, or a script around it, prints beside them.
type scanner struct {
	r     io.Reader
	text  int  // bytes seen outside JSON
	words bool // not all of them were blank
}

func (s *scanner) eachTopLevelField(field func(key string, dec *json.Decoder) error, end func() error) error {
	for {
		found, err := s.skipText()
		if err != nil || !found {
			return err
		}
		bounded := &oneValue{r: io.MultiReader(strings.NewReader("{"), s.r)}
		dec := json.NewDecoder(bounded)
		bounded.decoded = dec.InputOffset
		if err := readObject(dec, field); err != nil {
			return pulumi.ExplainJSON(err)
		}
		if err := end(); err != nil {
			return err
		}
		s.r = io.MultiReader(dec.Buffered(), s.r)
	}
}

type oneValue struct {
	r       io.Reader
	read    int64
	decoded func() int64
}

func (o *oneValue) Read(p []byte) (int, error) {
	if o.read-o.decoded() > maxValue {
		return 0, errors.New("it holds a step or another value that is larger than the limit of 128 MiB")
	}
	n, err := o.r.Read(p[:min(len(p), maxText)])
	o.read += int64(n)
	return n, err
}

func readObject(dec *json.Decoder, field func(key string, dec *json.Decoder) error) error {
	if _, err := dec.Token(); err != nil {
		return err
	}
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := field(key, dec); err != nil {
			return err
		}
	}
	_, err := dec.Token()
	return err
}

func streamArray(dec *json.Decoder, element func() error) error {
	switch token, err := dec.Token(); {
	case err != nil:
		return err
	case token == nil:
		return nil
	case token != json.Delim('['):
		return errNotPreview
	}
	for dec.More() {
		if err := element(); err != nil {
			return err
		}
	}
	_, err := dec.Token()
	return err
}

// skipText reads up to and including a { that starts a line. It reads no further, hence byte by byte.
func (s *scanner) skipText() (found bool, err error) {
	var line []byte
	var next [1]byte
	for n := 1; ; n++ {
		_, err := io.ReadFull(s.r, next[:])
		switch c := next[0]; {
		case errors.Is(err, io.EOF):
			return false, judgeText(line)
		case err != nil:
			return false, err
		case c == '{' && len(line) == 0:
			return true, nil
		case c == '\n' || c == '\r':
			if err := judgeText(line); err != nil {
				return false, err
			}
			line = line[:0]
		case len(line) > 0, c != ' ' && c != '\t':
			line, s.words = append(line, c), true
		}
		if n <= len("\r\n") {
			continue // The end of an event's line does not count as text.
		}
		s.text++
		if s.text > maxText {
			return false, errText
		}
	}
}

func judgeText(line []byte) error {
	line = bytes.TrimSpace(line)
	switch {
	case errorLine.Match(line):
		return errCLI
	case jsonArray.Match(line):
		return errNotPreview
	}
	return nil
}
