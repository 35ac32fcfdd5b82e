package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/cmd/crawl/internal/config"
	"github.com/crawl/crawl/crawler/audit"
)

var updateReference = flag.Bool("update", false, "write the generated pages of docs/reference")

var inTableCell = strings.NewReplacer("<", "&lt;", "|", `\|`, "*", `\*`)

func TestReferenceFollowsTheCode(t *testing.T) {
	const marker = "<!-- generated -->\n"
	for name, generate := range map[string]func(io.Writer){"flags.md": writeFlagTables, "rules.md": writeRuleTables} {
		path := filepath.Join(checkout, "docs", "reference", name)
		page := contentsOf(t, path)
		introduction, _, _ := strings.Cut(page, marker)
		var want strings.Builder
		want.WriteString(introduction + marker)
		generate(&want)
		if *updateReference {
			require.NoError(t, os.WriteFile(path, []byte(want.String()), 0o644))
			continue
		}
		require.Equal(t, want.String(), page, "run: go test ./cmd/crawl -run Reference -update")
	}
}

func writeRuleTables(w io.Writer) {
	for _, severity := range audit.Severities() {
		fmt.Fprintf(w, "\n## %s%ss\n\n| Rule | Why it matters | How to fix it |\n|---|---|---|\n", strings.ToUpper(string(severity[:1])), severity[1:])
		for _, r := range audit.Rules() {
			if r.Severity == severity {
				fmt.Fprintf(w, "| `%s` | %s | %s |\n", r.Name, inTableCell.Replace(r.Title+". "+r.Why), inTableCell.Replace(r.Fix))
			}
		}
	}
}

func writeFlagTables(w io.Writer) {
	root := newParser(&env{stdout: io.Discard, stderr: io.Discard}, func(int) {}).Model.Node
	commands := slices.DeleteFunc(slices.Clone(root.Children), func(c *kong.Node) bool { return c.Hidden })
	fmt.Fprint(w, "\n| Command | Purpose |\n|---|---|\n")
	for _, c := range commands {
		fmt.Fprintf(w, "| `%s` | %s |\n", usage(c), inTableCell.Replace(c.Help))
	}
	for _, group := range flagGroups {
		heading := "\n## " + group.Title + "\n\n| Flag | Meaning |\n|---|---|\n"
		for _, row := range flagRows(commands, group.Key) {
			fmt.Fprint(w, heading, row)
			heading = ""
		}
	}
}

// A flagRow is one meaning of a flag, and the commands for which it has that meaning.
type flagRow struct {
	flag, meaning string
	commands      []string
}

func flagRows(commands []*kong.Node, group string) (rows []*flagRow) {
	for _, c := range commands {
		for _, f := range slices.Concat(c.Flags, c.Parent.Flags) {
			if f.Tag.Group != group || !config.Takes(c, f.Value) {
				continue
			}
			name, meaning := describeFlag(f)
			at := slices.IndexFunc(rows, func(r *flagRow) bool { return r.flag == name && r.meaning == meaning })
			if at < 0 {
				at, rows = len(rows), append(rows, &flagRow{flag: name, meaning: meaning})
			}
			rows[at].commands = append(rows[at].commands, c.Name)
		}
	}
	return rows
}

func (r *flagRow) String() string {
	only := ""
	if slices.ContainsFunc([]string{"list", "check", "audit", "mirror"}, func(crawls string) bool { return !slices.Contains(r.commands, crawls) }) {
		only = " (" + strings.Join(r.commands, ", ") + ")"
	}
	return fmt.Sprintf("| `%s`%s | %s |\n", strings.ReplaceAll(r.flag, "|", `\|`), only, inTableCell.Replace(r.meaning))
}
