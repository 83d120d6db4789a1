package command

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

func newTypesCommand() *cobra.Command {
	return withHelp("types", &cobra.Command{
		RunE: func(cmd *cobra.Command, args []string) error {
			classes, providers := []string{class.DataList, class.RoutineList}, class.Providers()
			words := slices.Concat(classes, providers)
			if len(args) > 0 {
				if name := strings.TrimPrefix(args[0], "holdfast:"); slices.Contains(classes, name) {
					classes, words, args = []string{name}, providers, args[1:]
				}
			}
			if len(args) > 0 && !slices.Contains(providers, class.Family(args[0])) {
				return fmt.Errorf("there is no list for %q%s", args[0], prose.Hint(args[0], words))
			}
			if len(args) > 1 {
				return fmt.Errorf("name at most a class and then a provider; see `%s --help`", cmd.CommandPath())
			}
			if len(args) == 1 {
				providers = args
			}
			var out strings.Builder
			for _, name := range classes {
				for _, provider := range providers {
					for _, token := range class.Types(provider, name) {
						out.WriteString(name + "\t" + token + "\n")
					}
				}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), out.String())
			return err
		},
	})
}
