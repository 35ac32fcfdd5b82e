package diskfrontier

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// formatVersion is in a file of its own, to be read before the database is touched.
	formatVersion = 2
	formatFile    = "FORMAT"
	formatLine    = "crawl state %d\n"
)

// checkFormat returns the folder's format, after creating it if need be.
func checkFormat(disk vfs.FS, dir string, readOnly bool) (version int, err error) {
	path := disk.PathJoin(dir, formatFile)
	var line []byte
	file, err := disk.Open(path)
	if err == nil {
		line, err = io.ReadAll(io.LimitReader(file, 100))
		err = errors.Join(err, file.Close())
	}
	switch _, parseErr := fmt.Sscanf(string(line), formatLine, &version); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return 0, err
	case len(line) == 0 && readOnly:
		return 0, errors.New("there is no crawl there")
	case len(line) == 0:
		return formatVersion, createFormat(disk, dir, path)
	case parseErr != nil:
		return 0, fmt.Errorf("its %s file is not that of a crawl", formatFile)
	case version > formatVersion:
		return 0, fmt.Errorf("it has format %d, and this build reads up to %d: use a newer crawl", version, formatVersion)
	}
	return version, nil
}

func createFormat(disk vfs.FS, dir, path string) error {
	if err := disk.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	names, err := disk.List(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(names, func(name string) bool { return name != formatFile && name != "lost+found" }) {
		return errors.New("the folder holds other files and no crawl: name a new or empty one")
	}
	file, err := disk.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, formatLine, formatVersion)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	for _, name := range []string{dir, disk.PathDir(dir)} {
		if folder, err := disk.OpenDir(name); err == nil { // a parent that we may not read cannot be synced
			if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}

// upgradeFormat keeps older builds out of a crawl that this one is about to write to. Nothing
// else has to change. The new line differs in one byte, so a crash leaves the one or the other.
func (f *Frontier) upgradeFormat() error {
	if f.format == formatVersion {
		return nil
	}
	file, err := f.disk.OpenReadWrite(f.disk.PathJoin(f.dir, formatFile), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(fmt.Appendf(nil, formatLine, formatVersion), 0)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		f.format = formatVersion
	}
	return err
}
