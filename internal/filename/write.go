package filename

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// partial starts the name of a file that is still being written. No name from For starts with a dot.
const partial = ".crawl-part-"

// Write copies content to the named file, making its folders and replacing what was there.
// The file appears whole or not at all, even if the process is killed.
// If durable, it has reached the disk when Write returns, and so survives a power cut.
func Write(root *os.Root, name string, content io.Reader, durable bool) error {
	// At the top, since Root opens every folder on the way to a name, and Sweep need look nowhere else.
	temporary := partial + strconv.FormatUint(rand.Uint64(), 36)
	// O_NONBLOCK does nothing to a regular file, but saves package os four calls to set and clear it.
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = place(root, temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // else it waits for Sweep
		return err
	}
	for durable && name != "." {
		name = path.Dir(name)
		if folder, err := root.Open(name); err == nil {
			_ = folder.Sync() // Windows and some file systems cannot sync a folder
			_ = folder.Close()
		}
	}
	return nil
}

func place(root *os.Root, temporary, name string) error {
	err := root.Rename(temporary, name)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}

// Sweep removes what a killed process left half written. Nothing may be writing to root meanwhile.
func Sweep(root *os.Root) error {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partial) {
			err = errors.Join(err, root.Remove(entry.Name()))
		}
	}
	return err
}
