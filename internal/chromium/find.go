package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrNotFound means that there is no browser to start.
var ErrNotFound = errors.New("no Chromium was found")

// Find returns the absolute path of the named browser or, for "", of one that is installed.
func Find(name string) (string, error) {
	names, where := []string{name}, fmt.Sprintf("at %q", name)
	if name == "" {
		names, where = usualNames(), "on PATH"
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%w %s: install Chromium or Google Chrome (%s)", ErrNotFound, where, howToInstall())
}

func usualNames() []string {
	names := []string{"chrome-headless-shell", "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"}
	switch runtime.GOOS {
	case "darwin":
		names = append(names, "/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
	case "windows":
		for _, product := range []string{"Chromium", `Google\Chrome`} {
			for _, folder := range []string{"LocalAppData", "ProgramFiles", "ProgramFiles(x86)"} {
				names = append(names, filepath.Join(os.Getenv(folder), product, "Application", "chrome.exe"))
			}
		}
	}
	return names
}

func howToInstall() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	}
	return "apt install chromium, dnf install chromium or apk add chromium"
}
