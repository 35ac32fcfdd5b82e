//go:build unix

package chromium

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// janitorScript is told the browser's process group, and waits for its input to
// end. A dying process may still write a file, hence the second try.
const janitorScript = `trap '' INT TERM HUP
read -r group && { read -r _; kill -s KILL -- "-$group"; }
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`

// A janitor is a shell that kills the browser and removes its profile when a
// pipe from this process closes, which it does however this process ends.
// Pdeathsig would leave the profile, is tied to a thread, and is Linux's alone.
type janitor struct {
	profile string
	shell   *exec.Cmd
	leash   io.WriteCloser
}

func hireJanitor() (*janitor, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	j := new(janitor)
	if j.profile, err = os.MkdirTemp(temp, profilePrefix); err != nil {
		return nil, err
	}
	j.shell = exec.Command("/bin/sh", "-c", janitorScript, "crawl-janitor", j.profile)
	j.shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	j.shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that it outlives a signal to our whole group
	if j.leash, err = j.shell.StdinPipe(); err == nil {
		err = j.shell.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(j.profile))
	}
	return j, nil
}

func (j *janitor) start(browser *exec.Cmd, commands, replies *os.File) error {
	browser.ExtraFiles = []*os.File{commands, replies}
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Temporary files and crash reports go in the profile too. It is the working
	// folder, and named so because a socket's path has room for few bytes.
	browser.Env = append(os.Environ(), "TMPDIR=.", "BREAKPAD_DUMP_LOCATION="+j.profile, "XDG_CONFIG_HOME="+j.profile, "XDG_CACHE_HOME="+j.profile)
	if err := browser.Start(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(j.leash, browser.Process.Pid)
	return err
}

// finish reaps the browser only after the kill, so that its number cannot be another process's by then.
func (j *janitor) finish(browser *exec.Cmd) error {
	_ = j.leash.Close()
	_ = j.shell.Wait() // if it has failed, its work is done again below
	if browser.Process != nil {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
	}
	return os.RemoveAll(j.profile)
}
