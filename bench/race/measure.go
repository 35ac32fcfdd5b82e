package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// hangLimit ends a wget2 that spins for ever, which counts as a crash.
const hangLimit = 2 * time.Minute

type result struct {
	crashed              bool
	wall, cpu, megabytes float64
	conduct
}

// A command is one of a workload's, taken apart.
type command struct {
	preparation, timed []string
	tool               string // to call, if the command is an MCP server
}

func parseCommand(text string) (c command) {
	if preparation, rest, ok := strings.Cut(text, then); ok {
		c.preparation, text = strings.Fields(preparation), rest
	}
	text, c.tool, _ = strings.Cut(text, calling)
	c.timed = strings.Fields(text)
	return c
}

func (c command) program() string { return c.timed[0] }

// failedWith tells an exit status that means a broken link from one that would make a failure look fast.
func (c command) failedWith(status int) bool {
	fine := map[string][]int{"wget": {8}, "wget2": {8}, "lychee": {2}}[c.program()]
	if c.program() == "crawl" && (c.timed[1] == "check" || c.timed[1] == "audit") {
		fine = []int{1}
	}
	return status != 0 && !slices.Contains(fine, status)
}

// measure runs a command once, in an empty folder and against a fresh server.
func measure(w workload, text string) (r result, err error) {
	dir, err := os.MkdirTemp("", "race")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := os.Chdir(dir); err != nil {
		return r, err
	}
	s, err := serve(w)
	if err != nil {
		return r, err
	}
	c := parseCommand(text)
	if c.preparation != nil {
		if output, err := exec.Command(c.preparation[0], c.preparation[1:]...).CombinedOutput(); err != nil {
			return r, fmt.Errorf("%w: %s", err, output)
		}
		s.forget()
	}
	r, err = timeCommand(c, s)
	var stopErr error
	r.conduct, stopErr = s.stop()
	return r, errors.Join(err, stopErr)
}

func timeCommand(c command, s *server) (r result, err error) {
	// GNU time gives the peak memory, since a child of ours would start with our own peak.
	cmd := exec.Command("/usr/bin/time", append([]string{"-q", "-o", "peak", "-f", "%M"}, c.timed...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SSL_CERT_FILE=ca.pem"}
	var said bytes.Buffer
	if cmd.Stderr = &said; s.name == "shared" {
		cmd.Stderr = io.MultiWriter(&said, os.Stderr)
	}
	began := time.Now()
	if c.tool != "" {
		err = callTool(cmd, c.tool, s.urlsFor(c.tool))
	} else {
		err = runToEnd(cmd, c.program() == "wget2")
	}
	if err != nil {
		return r, fmt.Errorf("%w: %.500s", err, &said)
	}
	state := cmd.ProcessState
	r.wall, r.cpu = time.Since(began).Seconds(), (state.UserTime() + state.SystemTime()).Seconds()
	if r.crashed = !state.Exited() || state.ExitCode() > 128; r.crashed { // how GNU time reports a signal
		return r, nil
	}
	if c.failedWith(state.ExitCode()) {
		return r, fmt.Errorf("%v: %.500s", state, &said)
	}
	peak, err := os.ReadFile("peak")
	if err == nil {
		_, err = fmt.Sscan(string(peak), &r.megabytes)
		r.megabytes /= 1024
	}
	return r, err
}

// runToEnd leaves the exit status to its caller.
func runToEnd(cmd *exec.Cmd, mayHang bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: mayHang}
	if err := cmd.Start(); err != nil {
		return err
	}
	if mayHang {
		defer time.AfterFunc(hangLimit, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	return nil
}
