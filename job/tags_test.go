package job

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
)

func TestEachOptionFitsTheSettingThatItNames(t *testing.T) {
	for _, options := range []reflect.Type{reflect.TypeFor[Spec](), reflect.TypeFor[List]()} {
		for field := range options.Fields() {
			if name := field.Tag.Get("sets"); name != "" {
				setting, ok := reflect.TypeFor[crawler.Crawler]().FieldByName(name)
				require.True(t, ok, name)
				from := field.Type
				if from.Kind() == reflect.Pointer {
					from = from.Elem()
				}
				assert.Equal(t, setting.Type.Kind(), from.Kind(), name)
			}
		}
	}
}

func TestTagsSetAndCheckOptions(t *testing.T) {
	var c crawler.Crawler
	require.NoError(t, applyTags(&Spec{Depth: new(0), Retries: new(0), MaxBody: new(Size(9)), Delay: time.Second}, &c))
	assert.Equal(t, crawler.Crawler{MaxDepth: crawler.SeedsOnly, Retries: crawler.NoRetries, MaxBody: 9, Delay: time.Second}, c)
	err := applyTags(&Spec{MaxPagesPerHost: new(0), HostTimeout: new(time.Duration(0))}, &c)
	assert.EqualError(t, err, "--max-pages-per-host must be at least 1\n--host-timeout must be above zero")
}

func TestTheLayersStandOnEachOther(t *testing.T) {
	const module = "github.com/crawl/crawl/"
	for packages, forbidden := range map[string]string{"../internal/...": "crawler", "../cmd/crawl": "internal/"} {
		imports, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`, packages).Output()
		require.NoError(t, err)
		for path := range strings.Lines(string(imports)) {
			assert.False(t, strings.HasPrefix(path, module+forbidden), "%s imports %s", packages, path)
		}
	}
}
