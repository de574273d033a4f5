package feed

import (
	"bufio"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Directory takes a feed. The one that it has stays as it is until Commit.
type Directory struct {
	products, metadata *draft
}

// OpenDirectory makes the directory if need be.
func OpenDirectory(path string) (*Directory, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	products, err := newDraft(path, "products.jsonl")
	if err != nil {
		return nil, err
	}
	metadata, err := newDraft(path, "metadata.json")
	if err != nil {
		products.discard()
		return nil, err
	}
	return &Directory{products, metadata}, nil
}

// Write adds to products.jsonl.
func (d *Directory) Write(lines []byte) (int, error) { return d.products.buffer.Write(lines) }

// Commit puts the new feed in place. The metadata goes last, so that it never
// announces products that are not there yet.
func (d *Directory) Commit(metadata []byte) error {
	_, err := d.metadata.buffer.WriteString(string(metadata) + "\n")
	if err := errors.Join(err, d.products.finish(), d.metadata.finish()); err != nil {
		return err
	}
	if err := os.Rename(d.products.file.Name(), d.products.path); err != nil {
		return err
	}
	return os.Rename(d.metadata.file.Name(), d.metadata.path)
}

// Close removes what was not committed.
func (d *Directory) Close() {
	d.products.discard()
	d.metadata.discard()
}

// draft is a file under a name that no reader of feeds looks for.
type draft struct {
	path   string
	file   *os.File
	buffer *bufio.Writer
}

func newDraft(directory, name string) (*draft, error) {
	// os.CreateTemp would keep it from the web server that publishes it.
	file, err := os.OpenFile(filepath.Join(directory, "."+name+"."+rand.Text()+".partial"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &draft{filepath.Join(directory, name), file, bufio.NewWriter(file)}, nil
}

func (d *draft) finish() error { return errors.Join(d.buffer.Flush(), d.file.Sync(), d.file.Close()) }

func (d *draft) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}
