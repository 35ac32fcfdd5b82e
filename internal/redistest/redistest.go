// Package redistest runs a real Valkey or Redis server on loopback for one test.
package redistest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"
)

// RequireVariable, if it is set, makes a missing server fail a test and not skip it.
const RequireVariable = "CRAWL_REQUIRE_SERVICES"

// A Server keeps an append-only file, and stops with its test.
type Server struct {
	// Address is the host and port, and URL the same for a worker.
	Address, URL string

	t       testing.TB
	dir     string
	command []string
	process *exec.Cmd
}

// Start runs the server that is on PATH, with any further arguments.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir(), Address: FreeAddress(t)}
	s.URL = "redis://" + s.Address
	_, port, _ := net.SplitHostPort(s.Address)
	s.command = append([]string{program(t), "--bind", "127.0.0.1", "--port", port, "--dir", s.dir,
		"--save", "", "--appendonly", "yes", "--appendfsync", "no"}, args...)
	t.Cleanup(s.Kill)
	s.Revive()
	return s
}

func program(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"valkey-server", "redis-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "neither valkey-server nor redis-server is on PATH"
	if os.Getenv(RequireVariable) != "" {
		t.Fatal(missing + ", and " + RequireVariable + " is set")
	}
	t.Skip(missing)
	return ""
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have ended by itself
		_ = s.process.Wait()
		s.process = nil
	}
}

// Revive starts a server that was killed, with the data that it left.
func (s *Server) Revive() {
	s.t.Helper()
	process := exec.Command(s.command[0], s.command[1:]...)
	require.NoError(s.t, process.Start())
	s.process = process
	require.Eventually(s.t, func() bool {
		conn, err := net.Dial("tcp", s.Address)
		return err == nil && conn.Close() == nil
	}, 20*time.Second, 2*time.Millisecond, "the server did not start")
}

// Checkpoint returns a function that restarts the server without the writes
// made since, as a power cut does to those that had not reached the disk.
func (s *Server) Checkpoint() (rollBack func()) {
	s.Do("PING") // a write is logged before any later reply is sent
	logs, err := filepath.Glob(filepath.Join(s.dir, "*", "*.incr.aof"))
	require.NoError(s.t, err)
	require.Len(s.t, logs, 1)
	info, err := os.Stat(logs[0])
	require.NoError(s.t, err)
	return func() {
		s.Kill()
		require.NoError(s.t, os.Truncate(logs[0], info.Size()))
		s.Revive()
	}
}

// Do runs a command that must succeed.
func (s *Server) Do(command ...string) rueidis.RedisResult {
	s.t.Helper()
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{s.Address}, DisableCache: true, ForceSingleClient: true})
	require.NoError(s.t, err)
	defer client.Close()
	result := client.Do(s.t.Context(), client.B().Arbitrary(command[0]).Args(command[1:]...).Build())
	require.NoError(s.t, result.Error())
	return result
}

// Info returns one field of INFO, or "".
func (s *Server) Info(field string) string {
	s.t.Helper()
	text, err := s.Do("INFO", "all").ToString()
	require.NoError(s.t, err)
	_, rest, _ := strings.Cut(text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
