package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyPathsAreMadeRelativeToTheFile(t *testing.T) {
	var flags struct {
		Seeds   []string `arg:"" name:"seed"`
		Input   string   `placeholder:"FILE"`
		State   string   `placeholder:"DIR|URL"`
		Since   string   `placeholder:"OLD.jsonl"`
		Browser string   `placeholder:"PATH"`
		Field   string   `placeholder:"NAME=VALUE" path:"=@"`
		Each    string   `placeholder:"CSS"`
	}
	keys := optionsOf(kong.Must(&flags).Model.Node)
	t.Chdir(t.TempDir())
	for _, dir := range []string{"jobs/public", "jobs/a.test", "elsewhere"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	f := &File{name: filepath.Join("jobs", "job.toml")}
	in := func(name string) string { return kong.ExpandPath(filepath.Join("jobs", name)) }
	for _, c := range [][3]string{
		{"input", "a.txt", in("a.txt")}, {"input", "-", "-"}, {"input", "", ""}, {"input", in("b"), in("b")},
		{"input", "~/a.txt", kong.ExpandPath("~/a.txt")}, {"since", "../old", in("../old")},
		{"state", "state", in("state")}, {"state", "redis://db", "redis://db"},
		{"browser", "chromium", "chromium"}, {"browser", "bin/chromium", in("bin/chromium")},
		{"field", "pass=@key", "pass=@" + in("key")}, {"field", "pass=@@key", "pass=@@key"}, {"field", "pass=a=@b", "pass=a=@b"},
		{"each", ".item", ".item"},
		{"seeds", "public", filepath.FromSlash("./jobs/public")}, {"seeds", ".", filepath.FromSlash("./jobs")},
		{"seeds", "elsewhere", filepath.FromSlash("./jobs/elsewhere")},
		{"seeds", "a.test", "a.test"}, {"seeds", "intranet", "intranet"}, {"seeds", "http://a.test/", "http://a.test/"},
	} {
		assert.Equal(t, c[2], f.resolve(keys[c[0]], c[1]), c)
	}
}
