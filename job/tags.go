package job

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler"
)

var wordStart = regexp.MustCompile(`\B[A-Z][a-z]`)

// applyTags checks a struct's options against their "min" tags, and copies those with a "sets" tag to c.
func applyTags[T any, S crawler.Crawler | crawler.HostRules](options *T, c *S) (err error) {
	for field, value := range reflect.ValueOf(options).Elem().Fields() {
		if value = reflect.Indirect(value); !value.IsValid() {
			continue
		}
		if least, ok := numberIn(field, "min"); ok && value.Int() < least {
			err = errors.Join(err, rangeError(field, value, least))
		}
		if zero, ok := numberIn(field, "zero"); ok && value.IsZero() {
			value = reflect.ValueOf(zero)
		}
		if name := field.Tag.Get("sets"); name != "" {
			setting := reflect.ValueOf(c).Elem().FieldByName(name)
			setting.Set(value.Convert(setting.Type()))
		}
	}
	return err
}

func numberIn(field reflect.StructField, tag string) (int64, bool) {
	n, err := strconv.ParseInt(field.Tag.Get(tag), 10, 64)
	return n, err == nil
}

func rangeError(field reflect.StructField, value reflect.Value, least int64) error {
	flag := "--" + strings.ToLower(wordStart.ReplaceAllString(field.Name, "-$0"))
	if value.Kind() == reflect.Int {
		return fmt.Errorf("%s must be at least %d", flag, least)
	}
	return fmt.Errorf("%s must be above zero", flag)
}
