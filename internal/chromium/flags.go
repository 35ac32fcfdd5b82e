package chromium

import "strings"

func flags(profile string, noSandbox bool) []string {
	all := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-startup-window", "--window-size=1280,1024",

		// Every connection starts at the resolver, even one to a literal address
		// or a proxy, and here it fails. Only WebRTC's UDP goes round it.
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",

		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-domain-reliability",
		"--disable-client-side-phishing-detection", "--disable-breakpad", "--disable-field-trial-config", "--no-pings",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--use-mock-keychain",

		// These would run outside any tab, where no request is answered.
		"--block-new-web-contents", "--disable-blink-features=SharedWorker",

		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-hang-monitor", "--disable-gpu", "--disable-dev-shm-usage", "--mute-audio", "--deny-permission-prompts",
		"--js-flags=--max-old-space-size=1024",

		"--disable-features=" + strings.Join([]string{
			"WebRtcHideLocalIpsWithMdns", "MediaRouter", "DialMediaRouteProvider", // multicast
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", // a page keeps the URL that it was fetched from
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI", // a process for each unseen window
			"Prerender2", "BackForwardCache", "SpareRendererForSitePerProcess", "Translate", "OptimizationHints",
		}, ","),
	}
	if noSandbox {
		all = append(all, "--no-sandbox")
	}
	return all
}
