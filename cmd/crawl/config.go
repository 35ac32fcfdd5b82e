package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/crawl/crawl/cmd/crawl/internal/config"
	"github.com/crawl/crawl/job"
)

// A configFlag names a settings file.
type configFlag string

// BeforeApply reads the file while kong has yet to ask for what is required.
func (configFlag) BeforeApply(parsed *kong.Context, trace *kong.Path, e *env) (err error) {
	if e.config != nil {
		return errors.New("--config takes one file")
	}
	if e.config, err = config.Read(fmt.Sprint(parsed.FlagValue(trace.Flag))); err != nil {
		return err
	}
	command := config.CommandOf(parsed)
	if e.hosts, err = e.config.Hosts(command); err != nil {
		return err
	}
	unused, err := e.config.Apply(command)
	if len(unused) > 0 {
		e.configNote = fmt.Sprintf("Of the settings, %s has no use for %s.", command.Name, strings.Join(unused, ", "))
	}
	return err
}

// locate adds the settings file's lines to an error that is the fault of the options.
func (e *env) locate(err error) error {
	if _, usage := errors.AsType[job.UsageError](err); usage && e.config != nil {
		return job.UsageError{Err: e.config.Locate(err)}
	}
	return err
}
