package folder

import (
	"os"
	"path"
	"sync"
	"syscall"
)

// readFlags do not wait, as opening a named pipe otherwise would.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// A lastFolder keeps open the folder that a file was last asked for in. A root opens every
// folder on the way to a file, and most files are asked for after one beside them.
type lastFolder struct {
	mu   sync.Mutex
	name string
	root *os.Root // nil if the folder could not be opened
}

// open is top.OpenFile for reading.
func (l *lastFolder) open(top *os.Root, name string) (*os.File, error) {
	if folder, base := path.Split(name); folder != "" {
		if file := l.openIn(top, folder, base); file != nil {
			return file, nil
		}
	}
	return top.OpenFile(name, readFlags, 0) // it alone can follow a symbolic link into another folder
}

func (l *lastFolder) openIn(top *os.Root, folder, base string) (file *os.File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if folder != l.name {
		if l.root != nil {
			_ = l.root.Close() // it was only read
		}
		l.name = folder
		l.root, _ = top.OpenRoot(folder + ".") // the dot keeps a named pipe from being opened
	}
	if l.root != nil {
		file, _ = l.root.OpenFile(base, readFlags, 0)
	}
	return file
}

func (l *lastFolder) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.root == nil {
		return nil
	}
	return l.root.Close()
}
