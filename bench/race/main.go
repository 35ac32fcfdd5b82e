// Race times crawlers against a web on loopback, in turn, and prints medians
// beside what the server saw of each. Start it with bench/run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	sitesDir = flag.String("sites", "", "absolute path of a folder whose subfolders are the real sites")
	runs     = flag.Int("n", 5, "runs of each command")
	only     = flag.String("only", "", "leave out the commands of every other program")
)

// Now and then wget2 dies part-way, and would look fast, or spins for ever. Either counts as a crash.
const (
	crashTries = 4
	hangLimit  = 2 * time.Minute
)

type result struct {
	crashed              bool
	wall, cpu, megabytes float64
	conduct
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := requireLoopbackOnly(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-9s %7s %7s %6s %6s %7s %7s %4s  %s\n", "workload", "wall s", "CPU s", "ratio", "MB", "pages", "repeats", "open", "command")
	for _, w := range workloads() {
		if flag.NArg() == 0 && !w.long || slices.Contains(flag.Args(), w.name) {
			if err := race(w); err != nil {
				log.Fatalf("%s: %v", w.name, err)
			}
		}
	}
}

func race(w workload) error {
	commands := slices.DeleteFunc(slices.Clone(w.commands), func(command string) bool {
		program := strings.Fields(command)[0]
		if *only != "" && program != *only {
			return true
		}
		_, err := exec.LookPath(program)
		if err != nil {
			log.Printf("%s: left out: %v", w.name, err)
		}
		return err != nil
	})
	if w.secure && len(commands) > 0 { // the server compresses each page when it is first asked for
		if _, err := measure(w, commands[0]); err != nil {
			return err
		}
	}
	results := make([][]result, len(commands))
	for range *runs {
		for i, command := range commands {
			r, err := measure(w, command)
			for tries := 1; err == nil && r.crashed && tries < crashTries; tries++ {
				log.Printf("%s: crashed, and is run again: %s", w.name, command)
				r, err = measure(w, command)
			}
			if err == nil && r.crashed {
				err = errors.New("it keeps crashing")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", command, err)
			}
			results[i] = append(results[i], r)
		}
	}
	cpu := func(r result) float64 { return r.cpu }
	for i, all := range results {
		last := all[len(all)-1]
		fmt.Printf("%-9s %7.3f %7.3f %6.2f %6.0f %7d %7d %4d  %s\n", w.name,
			median(all, func(r result) float64 { return r.wall }), median(all, cpu), median(all, cpu)/median(results[0], cpu),
			median(all, func(r result) float64 { return r.megabytes }), last.pages, last.repeats, last.mostOpen, commands[i])
		if last.forbidden > 0 {
			fmt.Printf("%-9s it asked for %d URLs that robots.txt forbids\n", "", last.forbidden)
		}
	}
	return nil
}

func median(all []result, of func(result) float64) float64 {
	var values []float64
	for _, r := range all {
		values = append(values, of(r))
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func measure(w workload, command string) (r result, err error) {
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
	if preparation, timed, ok := strings.Cut(command, then); ok {
		words := strings.Fields(preparation)
		if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			return r, fmt.Errorf("%w: %s", err, output)
		}
		s.forget()
		command = timed
	}
	// GNU time gives the peak memory, since a child of ours would start with our own peak.
	cmd := exec.Command("/usr/bin/time", append([]string{"-q", "-o", "peak", "-f", "%M"}, strings.Fields(command)...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SSL_CERT_FILE=ca.pem"}
	if w.name == "shared" {
		cmd.Stderr = os.Stderr
	}
	mayHang := strings.HasPrefix(command, "wget2 ")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: mayHang}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	if mayHang {
		defer time.AfterFunc(hangLimit, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
	}
	if err := cmd.Wait(); cmd.ProcessState == nil { // a broken link may set the exit status
		return r, err
	}
	r.wall, r.cpu = time.Since(began).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	r.crashed = !cmd.ProcessState.Exited() || cmd.ProcessState.ExitCode() > 128 // how GNU time reports a signal
	peak, err := os.ReadFile("peak")
	if err == nil && !r.crashed {
		_, err = fmt.Sscan(string(peak), &r.megabytes)
		r.megabytes /= 1024
	}
	var stopErr error
	r.conduct, stopErr = s.stop()
	return r, errors.Join(err, stopErr)
}

func requireLoopbackOnly() error {
	interfaces, err := net.Interfaces()
	if err == nil && slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		err = errors.New("a network other than loopback is up: start me with bench/run")
	}
	return err
}
