package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// largestCall is the most that each tool takes, so that a call is cut short only where it must be.
var largestCall = map[string]int{"map_site": 10_000, "crawl_site": 1000, "check_links": 10_000}

var nextPart = regexp.MustCompile(`cursor "([\w-]+)"\.\]$`)

type toolCall struct {
	URL      string `json:"url"`
	Cursor   string `json:"cursor,omitempty"`
	MaxPages int    `json:"max_pages,omitempty"`
	Offline  bool   `json:"offline,omitempty"`
}

// callTool runs an MCP server, calls a tool for each URL, and reads every part of each answer.
// The client is in this process, so its CPU time is not counted as the server's.
func callTool(server *exec.Cmd, tool string, urls []string) error {
	ctx := context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "race"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	for _, url := range urls {
		for call := (toolCall{URL: url, MaxPages: largestCall[tool], Offline: tool == "check_links"}); ; {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: call})
			if err != nil {
				return err
			}
			text := result.Content[0].(*mcp.TextContent).Text
			if result.IsError {
				return fmt.Errorf("%s: %s", tool, text)
			}
			next := nextPart.FindStringSubmatch(text[max(0, len(text)-100):])
			if next == nil {
				break
			}
			call.Cursor = next[1]
		}
	}
	return nil
}
