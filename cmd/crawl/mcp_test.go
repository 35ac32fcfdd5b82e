package main

import (
	"bufio"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestMCPServesEachToolOverStandardStreams(t *testing.T) {
	web := testweb.New(testweb.Site{"/": testweb.HTML(`<title>Tea</title><h1>Kettle</h1><a href=/gone>Spares</a>`)})
	site := web.Serve(t)
	for _, args := range [][]string{{"mcp"}, {"mcp", "--allow-private"}} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: process(t, args...)}, nil)
		require.NoError(t, err)
		listed, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		require.Len(t, listed.Tools, 4)
		refuses := len(args) == 1
		for _, tool := range listed.Tools {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool.Name, Arguments: map[string]string{"url": site}})
			require.NoError(t, err)
			want := map[string]string{"read_page": "# Kettle", "map_site": "Tea", "crawl_site": "# Kettle", "check_links": "/gone"}[tool.Name]
			if refuses {
				want = "private"
			}
			assert.Equal(t, refuses, result.IsError)
			assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, want)
		}
		assert.Equal(t, refuses, len(web.Requests()) == 0)
		assert.NoError(t, session.Close(), "it exits 0 once its input ends")
	}
}

func TestMCPEndsItsCallsWhenTheClientHangsUp(t *testing.T) {
	asked := make(chan struct{})
	site := testweb.New(testweb.Site{"/": func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
	}}).Serve(t)
	cmd := process(t, "mcp", "--allow-private", "--max-time", "0")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"crawl_site","arguments":{"url":%q}}}
`, site)
	<-asked
	require.NoError(t, stdin.Close())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		assert.Regexp(t, `^\{"jsonrpc":"2.0",.*\}$`, lines.Text())
	}
	assert.NoError(t, cmd.Wait())
}

func TestMCPRefusesBadFlagsAtItsStart(t *testing.T) {
	r := crawl(t, "mcp", "--per-host", "0")
	assert.Equal(t, result{exitUsage, "", "crawl: --per-host must be at least 1\nRun \"crawl mcp --help\" for usage.\n"}, r)
}
