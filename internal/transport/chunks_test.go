package transport

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const chunkedHead = okLine + "Transfer-Encoding: chunked\r\n\r\n"

var readableChunks = []string{
	"2\r\nbo\r\n2;a=b\r\ndy\r\n0\r\nA: b\r\n\r\n", "4\nbody\n0\n\n", "4 ;a\r\nbody\r\n0\r\n\r\n",
	"00000000000000000004\r\nbody\r\n0\r\n\r\n", "4\r\nbody\r\n0\r\nstray\r\n\r\n",
}

func TestChunksAreReadAsBrowsersReadThemAndNeverCut(t *testing.T) {
	for _, raw := range readableChunks {
		resp, content, err := receive(strings.NewReader(chunkedHead + raw))
		require.NoError(t, err, raw)
		assert.Equal(t, "body", content)
		assert.Equal(t, !strings.Contains(raw, "\r"), resp.Close)
		for end := range len(raw) {
			_, _, err := receive(strings.NewReader(chunkedHead + raw[:end]))
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF, "%q", raw[:end])
		}
	}
	for _, raw := range []string{"2\r\nbody\r\n0\r\n\r\n", "\r\n", "0x4\r\nbody\r\n0\r\n\r\n", "-1\r\n", "<p>\n"} {
		_, _, err := receive(strings.NewReader(chunkedHead + raw))
		assert.ErrorIs(t, err, errChunk, "%q", raw)
	}
	_, _, err := receive(strings.NewReader(chunkedHead + "0\r\n" + strings.Repeat("a\n", MaxHeaderBytes)))
	assert.ErrorIs(t, err, ErrHeadersTooLarge)
}

// Whatever net/http can read must read the same.
func FuzzChunks(f *testing.F) {
	for _, raw := range readableChunks {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		_, content, err := receive(strings.NewReader(chunkedHead + raw))
		strict, strictErr := http.ReadResponse(bufio.NewReader(strings.NewReader(chunkedHead+raw)), nil)
		require.NoError(t, strictErr)
		defer strict.Body.Close()
		if want, strictErr := io.ReadAll(strict.Body); strictErr == nil {
			require.NoError(t, err)
			require.Equal(t, string(want), content)
		}
	})
}
