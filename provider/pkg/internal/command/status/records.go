package status

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// recorded is what a resource's record says of its properties.
type recorded struct {
	URN resource.URN `json:"urn"`
	// Kept properties differ from their inputs, and are known to be the cloud's answer to them.
	Kept []string `json:"kept,omitempty"`
	// Unproven ones differ for a cause that nobody knows.
	Unproven []string `json:"unproven,omitempty"`
}

func records(resources []*stack.Resource) []recorded {
	found := []recorded{}
	for _, r := range resources {
		// Decoding all the outputs would take most of the command's time.
		var outputs struct {
			Delta struct {
				Record map[string]any `json:"holdfast"`
			} `json:"__pulumi_raw_state_delta"`
		}
		if json.Unmarshal(r.Outputs.JSON, &outputs) != nil || outputs.Delta.Record == nil {
			continue
		}
		stored := record.Open(nil, resource.NewPropertyMapFromMap(map[string]any{
			string(values.DeltaKey): map[string]any{"holdfast": outputs.Delta.Record},
		})).Record
		if item := (recorded{r.URN, stored.Listed(record.Settled), stored.Listed(record.Absent)}); len(item.Kept)+len(item.Unproven) > 0 {
			found = append(found, item)
		}
	}
	return found
}
