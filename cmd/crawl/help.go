package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/crawl/crawl/cmd/crawl/internal/config"
	"github.com/crawl/crawl/cmd/crawl/internal/console"
)

var flagGroups = []kong.Group{
	{Key: "output", Title: "Output"},
	{Key: "extract", Title: "Extraction"},
	{Key: "seeds", Title: "Seeds"},
	{Key: "scope", Title: "Scope"},
	{Key: "limits", Title: "Limits"},
	{Key: "politeness", Title: "Politeness"},
	{Key: "access", Title: "Access"},
	{Key: "state", Title: "Resuming and sharing"},
	{Key: "messages", Title: "Messages"},
	{Key: "", Title: "Flags"},
}

const (
	helpColumn   = 28
	widestHelp   = 110
	defaultWidth = 100
)

// printHelp shows the default command's flags on the front page, which kong's own printer would hide.
// A command's examples come from its Help method.
func printHelp(_ kong.HelpOptions, ctx *kong.Context) error {
	w, root := ctx.Stdout, ctx.Model.Node
	command := cmp.Or(ctx.Selected(), root.DefaultCmd)
	if command == root.DefaultCmd {
		fmt.Fprint(w, "crawl is a polite, fast web crawler that does not lose its work.\n\nUsage:\n")
		for _, c := range root.Children {
			if !c.Hidden {
				fmt.Fprintf(w, "  %-39s %s\n", usage(c), c.Help)
			}
		}
	} else {
		fmt.Fprintf(w, "Usage: %s\n\n%s\n", usage(command), command.Help)
	}
	if command.Detail != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(command.Detail))
	}

	width := min(cmp.Or(console.Width(w), defaultWidth), widestHelp)
	flags := slices.Concat(command.Flags, root.Flags)
	for _, group := range flagGroups {
		heading := "\n" + group.Title + ":\n"
		for _, f := range flags {
			if f.Tag.Group == group.Key && config.Takes(command, f.Value) {
				fmt.Fprint(w, heading)
				heading = ""
				printFlag(w, f, width)
			}
		}
	}
	return nil
}

func helpFor(root *kong.Node, args []string) string {
	for _, c := range root.Children {
		if len(args) > 0 && args[0] == c.Name && c != root.DefaultCmd {
			return "crawl " + c.Name + " --help"
		}
	}
	return "crawl --help"
}

func usage(c *kong.Node) string {
	words := []string{"crawl", c.Name}
	if c == c.Parent.DefaultCmd {
		words = words[:1]
	}
	for _, f := range c.Flags {
		if f.Required {
			words = append(words, "--"+f.Name, f.PlaceHolder)
		}
	}
	if slices.ContainsFunc(c.Flags, func(f *kong.Flag) bool { return !f.Required }) {
		words = append(words, "[flags]")
	}
	for _, arg := range c.Positional {
		name := strings.ToUpper(arg.Name)
		if arg.IsSlice() {
			name += "..."
		}
		words = append(words, name)
	}
	return strings.Join(words, " ")
}

func describeFlag(f *kong.Flag) (name, help string) {
	name, help = strings.TrimSpace("--"+f.Name+" "+f.PlaceHolder), f.Help
	if f.Short != 0 {
		name = fmt.Sprintf("-%c, %s", f.Short, name)
	}
	if f.Default != "" {
		help += " Default: " + f.Default + "."
	}
	return name, help
}

func printFlag(w io.Writer, f *kong.Flag, width int) {
	name, help := describeFlag(f)
	line := fmt.Sprintf("  %-*s", helpColumn-2, name)
	for _, word := range strings.Fields(help) {
		if len(line)+1+len(word) >= width && len(line) > helpColumn {
			fmt.Fprintln(w, line)
			line = strings.Repeat(" ", helpColumn)
		}
		line += " " + word
	}
	fmt.Fprintln(w, line)
}
