package warc

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/crawl/crawl/internal/filename"
)

const (
	waczVersion = "1.1.1"
	warcName    = "data.warc.gz"
	manifest    = "datapackage.json"
)

// PackWACZ writes a WACZ at path to: the compressed WARC file at from, with its index and
// its list of pages. The file appears whole or not at all. The index is sorted in memory.
func PackWACZ(to, from string, o Options) error {
	archive, err := os.Open(from)
	if err != nil {
		return err
	}
	defer archive.Close()
	contents, err := readIndex(archive)
	if err != nil {
		return fmt.Errorf("indexing %s: %w", from, err)
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer folder.Close()
	packed, packing := io.Pipe()
	defer packed.Close()
	go func() { packing.CloseWithError(writeWACZ(packing, archive, contents, o)) }()
	if err := filename.Write(folder, filepath.Base(to), packed, true); err != nil {
		return fmt.Errorf("writing %s: %w", to, err)
	}
	return nil
}

// A resource is a file in the package.
type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

type dataPackage struct {
	Profile   string     `json:"profile"`
	Version   string     `json:"wacz_version"`
	Software  string     `json:"software"`
	Created   time.Time  `json:"created"`
	Resources []resource `json:"resources"`
}

// A bundle is a zip file being written. It keeps the first error, and then does nothing.
type bundle struct {
	zip     *zip.Writer
	created time.Time
	err     error
}

func writeWACZ(w io.Writer, archive io.Reader, contents *index, o Options) error {
	b := bundle{zip: zip.NewWriter(w), created: time.Now().UTC().Truncate(time.Second)}
	description, err := json.MarshalIndent(dataPackage{
		Profile: "data-package", Version: waczVersion, Software: cmp.Or(o.Software, "crawl"), Created: b.created,
		Resources: []resource{
			b.add("archive/"+warcName, zip.Store, archive), // so that a record can be read by its offset
			b.add("indexes/index.cdx", zip.Deflate, contents.cdxj()),
			b.add("pages/pages.jsonl", zip.Deflate, &contents.pages),
		},
	}, "", "  ")
	described := b.add(manifest, zip.Deflate, bytes.NewReader(description))
	b.add("datapackage-digest.json", zip.Deflate, bytes.NewReader(fmt.Appendf(nil, `{"path": %q, "hash": %q}`, manifest, described.Hash)))
	return errors.Join(err, cmp.Or(b.err, b.zip.Close()))
}

func (b *bundle) add(name string, method uint16, content io.Reader) resource {
	r, hash := resource{Name: path.Base(name), Path: name}, sha256.New()
	var file io.Writer
	if b.err == nil {
		file, b.err = b.zip.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: b.created})
	}
	if b.err == nil {
		r.Bytes, b.err = io.Copy(io.MultiWriter(file, hash), content)
	}
	r.Hash = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	return r
}
