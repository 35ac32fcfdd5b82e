// Race times crawlers against a web on loopback, in turn, and prints medians
// beside what the server saw of each. Start it with bench/run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"net"
	"os/exec"
	"slices"
	"strings"
)

var (
	sitesDir = flag.String("sites", "", "absolute path of a folder whose subfolders are the real sites")
	runs     = flag.Int("n", 5, "runs of each command")
	only     = flag.String("only", "", "leave out the commands of every other program")
)

// Now and then wget2 dies part-way, and would look fast.
const crashTries = 4

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := requireLoopbackOnly(); err != nil {
		log.Fatal(err)
	}
	chosen, err := choose(workloads(), flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	printVersions(chosen)
	fmt.Printf("%-10s %7s %7s %6s %6s %7s %7s %4s  %s\n", "workload", "wall s", "CPU s", "ratio", "MB", "pages", "repeats", "open", "command")
	for _, w := range chosen {
		if err := race(w); err != nil {
			log.Fatalf("%s: %v", w.name, err)
		}
	}
}

// choose returns the named workloads, with the commands that are wanted and can be run.
func choose(all []workload, names []string) (chosen []workload, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(w workload) bool { return w.name == name }) {
			return nil, fmt.Errorf("there is no workload %q", name)
		}
	}
	for _, w := range all {
		if len(names) == 0 && !w.long || slices.Contains(names, w.name) {
			w.commands = slices.DeleteFunc(slices.Clone(w.commands), func(command string) bool {
				program := parseCommand(command).program()
				if *only != "" && program != *only {
					return true
				}
				_, err := exec.LookPath(program)
				if err != nil {
					log.Printf("%s: left out: %v", w.name, err)
				}
				return err != nil
			})
			chosen = append(chosen, w)
		}
	}
	return chosen, nil
}

func printVersions(chosen []workload) {
	for _, program := range []string{"crawl", "wget2", "wget", "lolhtml", "lychee"} {
		runsIt := func(command string) bool { return parseCommand(command).program() == program }
		if slices.ContainsFunc(chosen, func(w workload) bool { return slices.ContainsFunc(w.commands, runsIt) }) {
			output, _ := exec.Command(program, "--version").Output() // one that cannot start fails its workload
			version, _, _ := strings.Cut(string(output), "\n")
			fmt.Println(version)
		}
	}
}

func race(w workload) error {
	commands := w.commands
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
		fmt.Printf("%-10s %7.3f %7.3f %6.2f %6.0f %7d %7d %4d  %s\n", w.name,
			median(all, func(r result) float64 { return r.wall }), median(all, cpu), median(all, cpu)/median(results[0], cpu),
			median(all, func(r result) float64 { return r.megabytes }), last.pages, last.repeats, last.mostOpen, commands[i])
		if last.forbidden > 0 {
			fmt.Printf("%-10s it asked for %d URLs that robots.txt forbids\n", "", last.forbidden)
		}
	}
	for _, width := range w.widths {
		content, err := w.web()
		if err != nil {
			return err
		}
		// robots.txt and the front page come alone, since nothing else is known before them.
		rounds := 2 + math.Ceil(float64(content.pages-1)/float64(width))
		fmt.Printf("%-10s %7.3f %37s %4d  the least possible\n", w.name, rounds*w.latency.Seconds(), "", width)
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

func requireLoopbackOnly() error {
	interfaces, err := net.Interfaces()
	if err == nil && slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		err = errors.New("a network other than loopback is up: start me with bench/run")
	}
	return err
}
