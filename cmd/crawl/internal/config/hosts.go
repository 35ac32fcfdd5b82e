package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/crawl/crawl/job"
)

const hostTable = "host"

// Hosts reads the [host."NAME"] tables, less what the command line overrides.
func (f *File) Hosts(command Command) (map[string]job.Host, error) {
	var host job.Host
	var keys options
	hosts := map[string]job.Host{}
	var names []word
	for _, e := range f.entries {
		switch {
		case e.path[0].text != hostTable, len(e.path) == 1 && e.kind == unstable.Table:
			continue
		case len(e.path) <= 2 && e.kind != unstable.Table:
			return nil, f.errorAt(e.key(), errors.New(`a host's settings go in a table, such as [host."example.com"]`))
		case len(e.path) == 2:
			continue
		case keys == nil:
			keys = optionsOf(kong.Must(&host, kong.NoDefaultHelp()).Model.Node)
		}
		name, key := e.path[1], e.path[2]
		if keys[key.text] == nil && (len(e.path) > 3 || e.kind == unstable.Table) {
			return nil, f.errorAt(key, errors.New(`a host's name goes in quotes, as in [host."example.com"]`))
		}
		option, err := f.find(key, "for a host, which takes "+strings.Join(slices.Sorted(maps.Keys(keys)), ", "), keys)
		if err != nil {
			return nil, err
		}
		e.path = e.path[2:]
		value, err := f.parse(setting{e, option})
		if err != nil {
			return nil, err
		}
		if _, known := hosts[name.text]; !known {
			names = append(names, name)
		}
		host = hosts[name.text]
		option.Target.Set(value)
		if err := verify(map[string]job.Host{name.text: host}); err != nil {
			return nil, cmp.Or(f.checkNames(names), f.errorAt(key, err))
		}
		command.override(option)
		hosts[name.text] = host
	}
	return hosts, f.checkNames(names)
}

func verify(hosts map[string]job.Host) error {
	return (&job.Spec{Hosts: hosts}).Verify()
}

// checkNames finds the first name that is no host's, or is that of a host before it.
func (f *File) checkNames(names []word) error {
	upTo := func(n int) error {
		hosts := map[string]job.Host{}
		for _, name := range names[:n] {
			hosts[name.text] = job.Host{}
		}
		return verify(hosts)
	}
	bad := sort.Search(len(names), func(i int) bool { return upTo(i+1) != nil })
	if bad == len(names) {
		return nil
	}
	return f.errorAt(names[bad], errors.New(strings.TrimPrefix(upTo(bad+1).Error(), "crawler: ")))
}

// override takes from a host's option what its flag has given. Of headers, that is only those of the same name.
func (c Command) override(option *kong.Value) {
	i := slices.IndexFunc(c.given, func(flag *kong.Value) bool { return flag.Name == option.Name })
	if i < 0 {
		return
	}
	headers, isHeaders := option.Target.Addr().Interface().(*[]string)
	if !isHeaders {
		option.Target.SetZero()
		return
	}
	given, _ := c.parsed.FlagValue(c.given[i].Flag).([]string)
	*headers = slices.DeleteFunc(*headers, func(header string) bool {
		return slices.ContainsFunc(given, func(other string) bool { return strings.EqualFold(headerName(header), headerName(other)) })
	})
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return strings.TrimSpace(name)
}
