package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// splits yields each way to read a value of --rename, since a name may have a = of its own.
func splits(text string) (all [][2]string) {
	for i := range len(text) {
		if text[i] == '=' {
			all = append(all, [2]string{text[:i], text[i+1:]})
		}
	}
	return all
}

func isCalled(urn resource.URN, name string) bool { return string(urn) == name || urn.Name() == name }

// Aliases reads values of --rename before the preview. It returns the old URNs for each new name or URN, of which the
// program's shim gives a resource the one of its own type.
func Aliases(texts []string, stored []*stack.Resource) (map[string][]resource.URN, error) {
	aliases := map[string][]resource.URN{}
	for _, text := range texts {
		for _, split := range splits(text) {
			for _, r := range stored {
				if r.Delete || !isCalled(r.URN, split[0]) {
					continue
				}
				if slices.ContainsFunc(aliases[split[1]], func(other resource.URN) bool { return other.Type() == r.URN.Type() }) {
					return nil, fmt.Errorf("--rename %s fits more than one pair; give URNs, as in %s=%s", text, r.URN, split[1])
				}
				aliases[split[1]] = append(aliases[split[1]], r.URN)
			}
		}
	}
	return aliases, nil
}

// Renamed returns the pair that each value of --rename has come to mean in the preview.
func (p *Preview) Renamed(texts []string) (renames []Rename, err error) {
	for _, text := range texts {
		var fits []Rename
		fault := "fits nothing: it takes OLD=NEW, where this run would delete OLD and create NEW"
		for _, split := range splits(text) {
			var from, to resource.URN
			for _, s := range p.steps {
				isOld, isNew := isCalled(s.object().urn, split[0]), isCalled(s.URN, split[1])
				switch {
				case isOld && isNew && s.object().urn != s.URN:
					fits = append(fits, Rename{From: s.object().urn, To: s.URN})
				case isOld && s.Op == opDelete:
					from = s.URN
				case isNew && s.Op == opCreate:
					to = s.URN
				}
			}
			switch {
			case from == "" || to == "":
			case from.Type() != to.Type():
				fault = fmt.Sprintf("joins different types, %s and %s", from.Type(), to.Type())
			default:
				fault = "needs the shim of the program, so nothing was changed; run `holdfast init`, or add the alias to the program"
			}
		}
		if fits = slices.Compact(fits); len(fits) > 1 {
			fault = fmt.Sprintf("fits %d pairs; give URNs, as in %s", len(fits), fits[0])
		}
		if len(fits) != 1 {
			err = errors.Join(err, fmt.Errorf("--rename %s %s", text, fault))
		}
		renames = append(renames, fits...)
	}
	return renames, err
}
