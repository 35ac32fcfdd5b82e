package main

import (
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/crawl/crawl/cmd/crawl/internal/mcpserver"
	"github.com/crawl/crawl/job"
)

// mcpCmd has the options that are the operator's to choose. A call chooses what to crawl.
type mcpCmd struct {
	MaxTime      time.Duration `group:"limits" placeholder:"D" default:"50s" help:"End each call after this long, with what it has found. Clients often give up after a minute."`
	Delay        time.Duration `group:"politeness" placeholder:"D" help:"Wait this long between a host's requests, over all calls."`
	PerHost      *int          `group:"politeness" placeholder:"N" default:"1" help:"Requests open at once to a host, over all calls."`
	UserAgent    string        `group:"politeness" placeholder:"TEXT" help:"Who we say we are."`
	Proxy        string        `group:"access" placeholder:"URL" help:"Use this proxy. It resolves names itself, so it must refuse the private ones. HTTP_PROXY and HTTPS_PROXY count only with --allow-private."`
	AllowPrivate bool          `group:"access" help:"Let tools reach loopback and private addresses."`
}

func (*mcpCmd) Help() string {
	return `
Serves the tools read_page, map_site, crawl_site and check_links over standard
input and output. They take http and https URLs only, and refuse private addresses.

Example, for a client's settings:
  {"mcpServers": {"crawl": {"command": "crawl", "args": ["mcp"]}}}`
}

func (c *mcpCmd) Run(e *env) error {
	server := mcpserver.Server{Version: currentVersion(), Spec: job.Spec{Hosts: e.hosts,
		MaxTime: c.MaxTime, Delay: c.Delay, PerHost: c.PerHost, UserAgent: c.UserAgent, Proxy: c.Proxy, AllowPrivate: c.AllowPrivate}}
	if err := server.Spec.Verify(); err != nil {
		return err
	}
	return server.Serve(e.ctx, &mcp.IOTransport{Reader: io.NopCloser(e.stdin), Writer: keepOpen{e.stdout}})
}

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }
