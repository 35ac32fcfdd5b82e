package journal

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// inUse locks the file until it is closed, or reports that another writer has.
// The locked byte lies far past the end, since Windows keeps readers from what is locked.
func inUse(file *os.File) bool {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY,
		0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
