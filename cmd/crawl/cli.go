package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/crawl/crawl/cmd/crawl/internal/config"
	"github.com/crawl/crawl/cmd/crawl/internal/console"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/job"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// version is set when a release is built. Otherwise the module's own version is used.
var version string

type cli struct {
	Config  configFlag       `placeholder:"FILE" except:"completion" help:"Read settings from a TOML file. Its keys are the flags' names and seeds, with [host.\"NAME\"] tables for one host's pace and headers. Flags win."`
	Version kong.VersionFlag `help:"Print the version."`
}

const defaultCommand = "list"

// commands returns the commands that a command line may need. Kong reads a command's flags by
// reflection, and doing so for all of them would be much of a small crawl's time.
func commands(args []string) (options []kong.Option) {
	all := []struct {
		name  string
		flags any
		help  string
	}{
		{defaultCommand, new(listCmd), "Write one record for each URL. This is the default."},
		{"check", new(checkCmd), "Find broken links and anchors."},
		{"audit", new(auditCmd), "Tell a site's owner what to fix first."},
		{"mirror", new(mirrorCmd), "Save a copy that works offline."},
		{"report", new(reportCmd), "Turn records into one self-contained HTML page."},
		{"status", new(statusCmd), "Show the progress of a stored or shared crawl."},
		{"mcp", new(mcpCmd), "Serve pages to an AI agent, by the Model Context Protocol."},
		{"completion", new(completionCmd), "Print tab completion for bash, zsh or fish."},
	}
	needsAll := len(args) == 0 || slices.ContainsFunc(args, asksAboutAll.MatchString)
	for _, c := range all {
		if needsAll || slices.Contains(args, c.name) || c.name == defaultCommand {
			options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags, map[bool]string{true: `default:"withargs"`}[c.name == defaultCommand]))
		}
	}
	return options
}

// asksAboutAll matches the arguments whose answer draws on every command: help, completion and a settings file.
var asksAboutAll = regexp.MustCompile(`^(-[a-z]*h|--help|--config|completion$)`)

// An env is what a command runs in.
type env struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	console        *console.Console
	help           string // the command line that shows this command's help
	config         *config.File
	hosts          map[string]job.Host
	configNote     string // names the settings that are for other commands
}

// newParser knows enough to read args or, given none, every command.
func newParser(e *env, exit func(int), args ...string) *kong.Kong {
	return kong.Must(new(cli), append(commands(args), kong.Name("crawl"), kong.Writers(e.stdout, e.stderr), kong.Exit(exit), kong.Bind(e),
		kong.Vars{"version": "crawl " + currentVersion()}, kong.Vars(job.Defaults()), kong.Help(printHelp),
		kong.TypeMapper(reflect.TypeFor[*regexp.Regexp](), kong.MapperFunc(decodePattern)))...)
}

func decodePattern(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("pattern", &text); err != nil {
		return err
	}
	pattern, err := regexp.Compile(text)
	target.Set(reflect.ValueOf(pattern))
	return err
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	e := &env{ctx: ctx, stdin: stdin, stdout: stdout, stderr: stderr, console: console.New(stderr)}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	answered := false // by --help or --version
	parser := newParser(e, func(int) { answered = true }, args...)
	command, err := parser.Parse(args)
	e.help = helpFor(parser.Model.Node, args)
	switch {
	case answered:
		return 0
	case err != nil && strings.Contains(err.Error(), "default command"): // kong's words name what no help does
		return e.exitStatus(job.UsageError{Err: errors.New("flags go after the command's name")})
	case err != nil:
		return e.exitStatus(job.UsageError{Err: err})
	}
	return e.exitStatus(e.locate(command.Run()))
}

func (e *env) exitStatus(err error) int {
	_, usage := errors.AsType[job.UsageError](err)
	_, setting := errors.AsType[*frontier.SettingError](err)
	switch {
	case err == nil:
		return 0
	case e.ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, job.ErrBrokenLinks), errors.Is(err, job.ErrFindings), job.ReaderLeft(err):
		return exitFailed
	}
	e.console.Say("crawl: " + err.Error())
	if usage {
		e.console.Say(fmt.Sprintf("Run %q for usage.", e.help))
	}
	if usage || setting {
		return exitUsage
	}
	return exitFailed
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
