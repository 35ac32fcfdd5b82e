package audit

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the rules into docs/audit.md")

func TestTheManualListsTheRules(t *testing.T) {
	const path, heading = "../../docs/audit.md", "\n### Errors\n"
	manual, err := os.ReadFile(path)
	require.NoError(t, err)
	want, _, _ := strings.Cut(string(manual), heading)
	escape := strings.NewReplacer("<", "&lt;", "|", `\|`)
	for _, severity := range Severities() {
		want += fmt.Sprintf("\n### %s%ss\n\n| Rule | Why it matters | How to fix it |\n|---|---|---|\n", strings.ToUpper(string(severity[:1])), severity[1:])
		for _, r := range Rules() {
			if r.Severity == severity {
				want += fmt.Sprintf("| `%s` | %s. %s | %s |\n", r.Name, r.Title, escape.Replace(r.Why), escape.Replace(r.Fix))
			}
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	require.Equal(t, want, string(manual), "run: go test ./crawler/audit -run Manual -update")
}
