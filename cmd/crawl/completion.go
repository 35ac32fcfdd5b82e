package main

import (
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"

	"github.com/crawl/crawl/cmd/crawl/internal/config"
	"github.com/crawl/crawl/job"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish"`
}

func (*completionCmd) Help() string {
	return `
Examples:
  source <(crawl completion bash)     in ~/.bashrc
  source <(crawl completion zsh)      in ~/.zshrc, after compinit
  crawl completion fish > ~/.config/fish/completions/crawl.fish`
}

const bashCompletion = `_crawl() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=
  case ${COMP_WORDS[1]} in
{{- range .Commands}}
  {{if .IsDefault}}*{{else}}{{.Name}}{{end}})
    case $previous in{{range .Flags}}{{if .Values}} --{{.Name}}) words="{{.Values}}" ;;{{end}}{{end}} esac
    [[ $word == -* ]] && words="{{range .Flags}}--{{.Name}} {{end}}" ;;
{{- end}}
  esac
  [[ $COMP_CWORD == 1 && $word != -* && -z $(compgen -d -- "$word") ]] && words="{{.Names}}"
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _crawl crawl
`

const fishCompletion = `complete -c crawl -n __fish_use_subcommand -a '{{.Names}}'
{{- range $command := .Commands}}{{range .Flags}}
complete -c crawl -n '{{if $command.IsDefault}}not __fish_seen_subcommand_from {{$.Names}}{{else}}__fish_seen_subcommand_from {{$command.Name}}{{end}}' -l {{.Name}}
{{- if .Values}} -x -a '{{.Values}}'{{else if .TakesValue}} -r{{end}} -d '{{.Summary}}'
{{- end}}{{end}}
`

type completedCommand struct {
	Name      string
	IsDefault bool
	Flags     []completedFlag
}

type completedFlag struct {
	Name, Values, Summary string
	TakesValue            bool
}

func (c *completionCmd) Run(e *env, parsed *kong.Context) error {
	root := parsed.Model.Node
	var model struct {
		Names    string
		Commands []completedCommand
	}
	for _, node := range slices.Backward(root.Children) { // the default command must be the last case
		command := completedCommand{Name: node.Name, IsDefault: node == root.DefaultCmd}
		for _, f := range slices.Concat(node.Flags, root.Flags) {
			if !config.Takes(node, f.Value) {
				continue
			}
			summary, _, _ := strings.Cut(strings.NewReplacer("'", "", `\`, "").Replace(f.Help), ". ")
			command.Flags = append(command.Flags, completedFlag{f.Name, valuesOf(f), summary, !f.IsBool()})
		}
		if model.Commands = append(model.Commands, command); !command.IsDefault {
			model.Names = strings.TrimSpace(node.Name + " " + model.Names)
		}
	}
	script := map[string]string{
		"bash": bashCompletion,
		"zsh":  "autoload -U bashcompinit && bashcompinit\n" + bashCompletion,
		"fish": fishCompletion,
	}[c.Shell]
	return template.Must(template.New(c.Shell).Parse(script)).Execute(e.stdout, model)
}

// valuesOf returns the words that a flag takes, with spaces between them.
func valuesOf(f *kong.Flag) string {
	values := os.Expand(f.Tag.Get("values"), func(name string) string { return job.Defaults()[name] })
	return strings.Join(strings.Fields(strings.ReplaceAll(values, ",", " ")), " ")
}
