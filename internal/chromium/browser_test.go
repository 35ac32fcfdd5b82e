package chromium

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASandboxsFailureIsBlamedOnIt(t *testing.T) {
	assert.True(t, blamesSandbox("[7:7:ERROR:zygote_host_impl_linux.cc:130] No usable sandbox! If this is a Debian system"))
	assert.False(t, blamesSandbox("error while loading shared libraries: libnss3.so"))
}

func TestTheSandboxIsOffOnlyOnRequest(t *testing.T) {
	assert.NotContains(t, flags("profile", false), "--no-sandbox")
	assert.Contains(t, flags("profile", true), "--no-sandbox")
}
