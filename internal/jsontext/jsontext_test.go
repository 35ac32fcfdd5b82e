package jsontext

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongStringIsWrittenWholeIntoRoomThatFitsIt(t *testing.T) {
	s := strings.Repeat("€\\\x01", longString/2) // pieces end within characters
	b := AppendString(nil, s)
	var back string
	require.NoError(t, json.Unmarshal(b, &back))
	require.True(t, back == s)
	require.Less(t, cap(b)-len(b), len(b)/100)
}
