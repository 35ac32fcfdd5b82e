package modules

import (
	"bytes"
	"encoding/json"
	"strings"
)

// mkdocsFiles returns the search worker and index of a page made by Material for MkDocs. Every
// such page loads both, by URLs that its script works out from the settings in this element.
func mkdocsFiles(page []byte) []string {
	for _, start := range []string{`<script id="__config" type="application/json">`, `<script id=__config type=application/json>`} {
		var config struct{ Base, Search string }
		if _, text, found := bytes.Cut(page, []byte(start)); found && json.NewDecoder(bytes.NewReader(text)).Decode(&config) == nil && config.Search != "" {
			return []string{config.Search, strings.TrimSuffix(config.Base, "/") + "/search/search_index.json"}
		}
	}
	return nil
}
