package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A janitor ends the browser and removes its profile. If this process is killed,
// the browser exits because its pipe breaks, but the profile stays.
type janitor struct{ profile string }

func hireJanitor() (*janitor, error) {
	profile, err := os.MkdirTemp("", profilePrefix)
	if err != nil {
		return nil, err
	}
	return &janitor{profile}, nil
}

func (*janitor) start(browser *exec.Cmd, commands, replies *os.File) error {
	in, out := syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())
	browser.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{in, out}}
	browser.Args = append(browser.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in, out))
	return browser.Start()
}

func (j *janitor) finish(browser *exec.Cmd) (err error) {
	if browser.Process != nil {
		_ = browser.Process.Kill() // it may have exited
		_ = browser.Wait()
	}
	for range 50 { // its children hold files open for a moment longer
		if err = os.RemoveAll(j.profile); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}
