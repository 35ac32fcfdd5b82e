package job_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/job"
)

// drive starts a job that reads standard input, and returns its two pipes and how it ends.
func drive(t *testing.T, spec job.Spec, warn func(string)) (*io.PipeWriter, *bufio.Scanner, <-chan error) {
	stdin, ask := io.Pipe()
	answers, stdout := io.Pipe()
	t.Cleanup(func() { _ = ask.Close() })
	ended := make(chan error, 1)
	go func() {
		spec.Input, spec.Task = []string{"-"}, &job.List{Format: "urls"}
		_, err := job.Run(t.Context(), spec, job.Env{Stdin: stdin, Stdout: stdout, Warn: warn})
		ended <- errors.Join(err, stdout.Close())
	}()
	return ask, bufio.NewScanner(answers), ended
}

func askFor(t *testing.T, ask io.Writer, answers *bufio.Scanner, url string) {
	t.Helper()
	fmt.Fprintln(ask, url)
	require.True(t, answers.Scan())
	assert.Equal(t, url, answers.Text())
}

func TestEachLineIsAnsweredWhileTheInputStaysOpen(t *testing.T) {
	a, b := testweb.New(nil).Serve(t), testweb.New(nil).Serve(t)
	var warnings []string
	ask, answers, ended := drive(t, job.Spec{}, func(message string) { warnings = append(warnings, message) })
	askFor(t, ask, answers, a+"/1")
	fmt.Fprintln(ask, "mailto:x")
	askFor(t, ask, answers, b+"/2")
	askFor(t, ask, answers, a+"/3")
	require.NoError(t, ask.Close())
	require.NoError(t, <-ended)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "standard input:2")
}

func TestAPageLimitEndsAJobWhoseInputStaysOpen(t *testing.T) {
	ask, answers, ended := drive(t, job.Spec{MaxPages: new(1)}, nil)
	askFor(t, ask, answers, testweb.New(nil).Serve(t)+"/")
	require.NoError(t, <-ended)
}

func TestInputThatBreaksLaterFailsTheJob(t *testing.T) {
	ask, answers, ended := drive(t, job.Spec{}, nil)
	askFor(t, ask, answers, testweb.New(nil).Serve(t)+"/")
	ask.CloseWithError(io.ErrNoProgress)
	require.ErrorIs(t, <-ended, io.ErrNoProgress)
}
