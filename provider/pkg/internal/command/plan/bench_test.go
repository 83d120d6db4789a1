package plan

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// realisticStep is as large as the CLI's: both states have inputs, outputs and a stack trace.
func realisticStep(op string) obj {
	inputs, outputs, trace := obj{}, obj{}, []obj{}
	for i := range 20 {
		outputs["property"+strconv.Itoa(i)] = "2c9f4f3e-6a55-4c0e-8d1b-0f6c1f0b7a11"
		if i < 8 {
			inputs["property"+strconv.Itoa(i)] = "2c9f4f3e-6a55-4c0e-8d1b-0f6c1f0b7a11"
			trace = append(trace, obj{"sourcePosition": "project:///node_modules/@pulumi/pulumi/runtime/resource.ts#412,17"})
		}
	}
	fields := obj{}
	if op == opReplace {
		fields = replacing("property1")
	}
	for _, which := range []string{"old.", "new."} {
		fields = with(fields, obj{
			which + "type": dbType, which + "inputs": inputs, which + "outputs": outputs, which + "stackTrace": trace,
			which + "parent":               "urn:pulumi:prod::shop::pulumi:pulumi:Stack::shop-prod",
			which + "provider":             "urn:pulumi:prod::shop::pulumi:providers:cloud::default::04da6b54-80e4-46f7-96ec-b56ff0331ba9",
			which + "propertyDependencies": obj{"property1": []string{urnOf("db0")}, "property2": []string{}},
		})
	}
	return stepOf(op, "NAME", fields)
}

// generated makes a document step by step, so that the largest needs neither a file nor a gigabyte.
type generated struct {
	templates [][]string // each step's text, split at its name
	next, n   int
	buffer    []byte
	at        int
}

func (g *generated) Read(p []byte) (int, error) {
	if g.at == len(g.buffer) {
		if g.next == g.n {
			return 0, io.EOF
		}
		g.buffer, g.at = g.buffer[:0], 0
		for i, part := range g.templates[g.next%len(g.templates)] {
			if i > 0 {
				g.buffer = strconv.AppendInt(append(g.buffer, "db"...), int64(g.next), 10)
			}
			g.buffer = append(g.buffer, part...)
		}
		g.next++
		if g.next < g.n {
			g.buffer = append(g.buffer, ",\n        "...)
		}
	}
	n := copy(p, g.buffer[g.at:])
	g.at += n
	return n, nil
}

// BenchmarkCheck reads, judges and reports a preview with --show-sames, in which half of the resources are destroyed.
func BenchmarkCheck(b *testing.B) {
	var templates [][]string
	size := 0
	for _, op := range []string{opReplace, "same", opDelete, opUpdate} {
		text, err := json.MarshalIndent(realisticStep(op), "        ", "    ")
		require.NoError(b, err)
		templates, size = append(templates, strings.Split(string(text), "NAME")), size+len(text)
	}
	for _, n := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprintf("resources=%d", n), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(size / len(templates) * n))
			var p *Preview
			var found *Result
			for b.Loop() {
				text := io.MultiReader(strings.NewReader(`{"steps": [`), &generated{templates: templates, n: n}, strings.NewReader(
					fmt.Sprintf(`], "changeSummary": {"replace": %d, "same": %[1]d, "delete": %[1]d, "update": %[1]d}}`, n/4)))
				var err error
				p, err = pulumi.ParseFileOrStdin(pulumi.StdinName, text, func(r io.Reader) (*Preview, error) { return Read(r, catalog) })
				require.NoError(b, err)
				found, err = p.Check(Options{})
				require.NoError(b, err)
				require.NoError(b, found.Report("holdfast check", false).Write(io.Discard, report.Text))
			}
			require.Equal(b, n/2, found.Destroyed)

			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			runtime.KeepAlive([]any{p, found})
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB-held")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/resource")
		})
	}
}
